#include "bindings.h"
#include "labels.h"
#include "qtab/io/results/agent_file.h"
#include "qtab/run/rollouts.h"
#include "qtab/view/report.h"
#include "qtab/view/run_text.h"
#include "spaces.h"

namespace qtab::python {
namespace {

/// The policy where there is a world to draw it in, else the curves.
std::string drawings_of(const Run& run) {
  if (run.world) return policy_svg(*run.world, run.q());
  std::string drawings;
  for (const Picture& picture : run_pictures(run, nullptr)) drawings += picture.svg;
  return drawings;
}

/// Rows of episode, step, mean return, success and mean length.
nb::object curve_of(const Run& run) {
  std::vector<double> rows;
  RunTotals from{};
  for (const History::Point& point : run.history.points) {
    const EpisodeMeans means = reading_between(from, point.totals, run.names_goals()).training();
    from = point.totals;
    rows.insert(rows.end(), {double(from.episodes), double(from.steps), means.mean_return,
                             means.success, means.mean_length});
  }
  return array_of(std::move(rows), 5);
}

Action best_action(const Table& table, State state, nb::handle mask) {
  std::vector<std::uint8_t> flags;
  if (!mask.is_none()) read_mask(mask.ptr(), flags);
  return greedy_action(table, state, flags);
}

/// A user's first values. -inf cannot be learned from, so it may stand only where it is never used.
std::vector<double> first_values(const std::optional<Matrix>& table, const Model* model) {
  const auto given = span_of(table);
  std::vector<double> values(given.begin(), given.end());
  if (std::find(given.begin(), given.end(), kForbidden) == given.end()) return values;
  const std::size_t actions = table->shape(1);
  const auto reachable = model != nullptr ? reachable_states(*model) : std::vector<bool>();
  const auto is_used = [&](std::size_t pair) {
    if (model != nullptr) return reachable.at(pair / actions) && !model->outcomes(pair).empty();
    const auto row = given.subspan(pair - pair % actions, actions);
    return *std::max_element(row.begin(), row.end()) != kForbidden;
  };
  for (std::size_t pair = 0; pair < values.size(); ++pair) {
    if (values[pair] != kForbidden) continue;
    if (is_used(pair)) {
      throw InputError(
          "state " + std::to_string(pair / actions) + ", action " + std::to_string(pair % actions) +
          ": q_init is -inf, but that action can be taken here. Train with the masks that the "
          "table was made with, or give such pairs a number: numpy.nan_to_num(q, neginf=0)");
    }
    values[pair] = 0;
  }
  return values;
}

Run started_in(const SharedWorld& world, const Assignments& given,
               const std::optional<Matrix>& table) {
  return start_run(world, with_assignments({}, given), first_values(table, &world->model));
}

Run started(const Outline& world, const Assignments& given, const std::optional<Matrix>& table) {
  return start_run(world, with_assignments({}, given), first_values(table, nullptr));
}

}  // namespace

TrainOptions train_options(const Run& run, const std::optional<std::string>& window,
                           std::function<void(double)> on_progress) {
  const double before = share_done(run.totals(), run.settings);
  return {.window = window_from(window),
          .on_tick = [before, on_progress = std::move(on_progress)](const Run& now) {
            on_progress((share_done(now.totals(), now.settings) - before) / (1 - before));
          }};
}

nb::tuple tuple_of(const Training& training) {
  return nb::make_tuple(dict_of(training.reading, false), training.seconds);
}

void bind_runs(nb::module_& module) {
  nb::class_<Run>(module, "Run")
      .def_rw("spaces", &Run::spaces)
      .def("state_names", [](const Run& run) { return run.state_names; })
      .def("name_states",
           [](Run& run, const nb::list& labels) { run.state_names = names_of(labels, true); })
      .def_ro("world", &Run::world)
      .def_prop_ro("states", [](const Run& run) { return run.state.table.states(); })
      .def_prop_ro("actions", [](const Run& run) { return run.state.table.actions(); })
      .def_prop_ro("episodes", [](const Run& run) { return run.totals().episodes; })
      .def_prop_ro("steps", [](const Run& run) { return run.totals().steps; })
      .def_prop_ro("epsilon", [](const Run& run) { return run.state.progress.epsilon; })
      .def("settings", [](const Run& run) { return dict_of(run.settings); })
      .def("q", [](const Run& run) { return array_of(run.q(), run.state.table.actions()); })
      .def("first_table",
           [](const Run& run) {
             return run.first_table.empty() ? nb::none()
                                            : array_of(run.first_table, run.state.table.actions());
           })
      .def("visits",
           [](const Run& run) { return array_of(run.state.visits, run.state.table.actions()); })
      .def("policy", [](const Run& run) { return array_of(run.policy()); })
      .def("curve", curve_of)
      .def("figures", [](const Run& run) { return dict_of(run.reading(), false); })
      .def(
          "first_allowed",
          [](const Run& run, nb::handle mask) {
            const std::size_t actions = run.state.table.actions();
            return best_action(Table(actions, std::vector<double>(actions)), 0, mask);
          },
          nb::arg().none())
      .def(
          "best_action",
          [](const Run& run, State state, nb::handle mask) {
            return best_action(run.state.table, state, mask);
          },
          nb::arg(), nb::arg().none())
      .def("heading", [](const Run& run) { return run_heading(run, {}); })
      .def("resumed",
           [](Run run, const Assignments& given) {
             resume_with(run, given);
             return run;
           })
      .def("unused",
           [](const Run& run, const std::vector<std::string>& given) {
             return unused_among(given, {&run.settings, 1});
           })
      .def(
          "train",
          [](Run& run, const std::optional<std::string>& window, Task& task) {
            auto options = train_options(run, window, [&](double done) { task.share_done = done; });
            options.stop = &task.stop;
            const Training training = [&] {
              const nb::gil_scoped_release released;
              return train(run, options);
            }();
            return tuple_of(training);
          },
          nb::arg().none(), nb::arg())
      .def("save", save_or_rescue_agent, WithoutGil())
      .def("copy", [](const Run& run) { return run; })
      .def("to_bytes", [](const Run& run) {
        // With the GIL held, since an agent's run may be changing on another thread.
        std::string bytes;
        write_agent(run, [&](std::string_view piece) { bytes += piece; });
        return nb::bytes(bytes.data(), bytes.size());
      });
  module.def("start_run", started_in, nb::arg(), nb::arg(), nb::arg().none(), WithoutGil());
  module.def("start_run", started, nb::arg(), nb::arg(), nb::arg().none(), WithoutGil());
  module.def("load_run", load_agent, WithoutGil());
  module.def("parse_run", [](const nb::bytes& bytes, const std::string& name) {
    const std::string_view content = view_of(bytes);
    const nb::gil_scoped_release released;
    return parse_agent(content, name);
  });
  module.def("run_svgs", drawings_of, WithoutGil());
}

}  // namespace qtab::python
