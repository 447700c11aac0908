#include "bindings.h"
#include "qtab/algorithms/registry.h"
#include "qtab/io/results/step_json.h"
#include "qtab/run/own_rule.h"
#include "qtab/view/trace_text.h"

namespace qtab::python {
namespace {

/// A rule's program while its Python function is being called.
struct Tracing {
  std::shared_ptr<RuleWriter> writer;
  SymbolicStep step{writer};

  /// A value that the step gives, or the result of an operation, by its name in a program.
  Symbol apply(std::string_view name, const std::vector<Symbol>& operands) const {
    if (name == "power") return pow(operands.at(0), operands.at(1));
    if (name == "next_policy") return step.next_policy;
    return Symbol::of(writer, op_named(name), operands);
  }
};

/// The selected steps of a run that has not begun, as lines of JSON or as worked text.
nb::bytes trace_of(Run run, const std::optional<std::string>& episodes, std::optional<State> state,
                   std::optional<Action> action, bool worked, Task& task) {
  TraceFilter filter{.state = state, .action = action};
  if (episodes) filter.episodes = parse_window("episode", *episodes);
  return bytes_from([&](const Sink& sink) {
    JsonTracer lines(filter, sink);
    TextTracer text(run, filter, {}, sink);
    trace(run, worked ? static_cast<Tracer&>(text) : lines, &task.stop);
  });
}

}  // namespace

void bind_rules(nb::module_& module) {
  nb::class_<Symbol>(module, "Symbol").def(nb::init<double>());
  nb::class_<Tracing>(module, "Tracing")
      .def(
          "__init__",
          [](Tracing* place, const std::string& name, const std::vector<std::string>& tables,
             const std::vector<std::pair<std::string, double>>& defaults) {
            std::vector<RuleProgram::OwnSetting> settings;
            settings.reserve(defaults.size());
            for (const auto& [setting, usual] : defaults) settings.push_back({setting, usual});
            new (place) Tracing{std::make_shared<RuleWriter>(RuleWriter{{name, tables, settings}})};
          })
      .def("set_line", [](Tracing& tracing, std::uint32_t line) { tracing.writer->line = line; })
      .def("apply", &Tracing::apply)
      .def("setting",
           [](const Tracing& tracing, std::string_view name) { return tracing.step.setting(name); })
      .def("read",
           [](const Tracing& tracing, std::string_view table, const std::vector<Symbol>& index) {
             return tracing.step.table(table).read(index);
           })
      .def("write",
           [](const Tracing& tracing, std::string_view table, const std::vector<Symbol>& index,
              const Symbol& value) { tracing.step.table(table).write(index, value); })
      .def("text", [](const Tracing& tracing) { return tracing.writer->program.text(); });
  module.def("define_rule", [](std::string_view text) {
    return std::string(traits_of(define_rule(RuleProgram::parse(text))).name);
  });
  module.def("trace", trace_of, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(),
             nb::arg(), nb::arg());
  module.attr("usual_traced_episodes") = kUsualTracedEpisodes;
}

}  // namespace qtab::python
