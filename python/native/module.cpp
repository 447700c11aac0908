#include <algorithm>
#include <system_error>

#include "bindings.h"
#include "qtab/algorithms/registry.h"
#include "qtab/view/command_line.h"

namespace qtab::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* input_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetString(static_cast<PyObject*>(input_error),
                    respelled(error.what(), error.mentions, as_keyword).c_str());
  } catch (const Interrupted&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), error.what()).ptr());
  }
}

nb::list declared_settings() {
  nb::list list;
  for (const Setting& setting : all_settings()) {
    list.append(nb::make_tuple(as_keyword({setting.name, ""}), setting.help, setting.range,
                               to_text(setting.get(Settings()))));
  }
  return list;
}

nb::list declared_figures() {
  nb::list list;
  for (const Figure figure : kRunFigures) {
    const FigureInfo& info = kFigures[figure];
    list.append(nb::make_tuple(info.name, info.group(), info.key()));
  }
  return list;
}

}  // namespace

nb::bytes bytes_from(const std::function<void(const Sink&)>& write) {
  std::string bytes;
  {
    const nb::gil_scoped_release released;
    write([&](std::string_view piece) { bytes += piece; });
  }
  return nb::bytes(bytes.data(), bytes.size());
}

nb::object figure(double value) { return std::isfinite(value) ? nb::cast(value) : nb::none(); }

nb::tuple tuple_of(const Estimate& estimate) {
  return nb::make_tuple(figure(estimate.mean), figure(estimate.low), figure(estimate.high));
}

nb::dict dict_of(const Reading& reading, bool of_the_policy) {
  nb::dict dict;
  for (const Figure number : kRunFigures) {
    const FigureInfo& info = kFigures[number];
    if (info.of_the_policy() != of_the_policy) continue;
    const double value = info.take(reading);
    const bool whole = info.unit == FigureInfo::kCount && std::isfinite(value);
    dict[nb::cast(info.name)] = whole ? nb::cast(static_cast<std::uint64_t>(value)) : figure(value);
  }
  return dict;
}

nb::dict dict_of(const Settings& settings) {
  nb::dict dict;
  for (const Setting* setting : settings_of({&settings, 1}))
    dict[setting->name.c_str()] = setting->get(settings);
  dict["algorithm"] = definition_of(settings.algorithm);
  return dict;
}

std::optional<Window> window_from(const std::optional<std::string>& text) {
  return text ? std::optional(parse_window("window", *text)) : std::nullopt;
}

nb::list list_of(const std::vector<Warning>& warnings, std::optional<std::uint64_t> env_limit) {
  const auto past_env_limit = [&](const std::string& name, const std::string& value) {
    return env_limit && name == "max_steps" && !value.empty() && value != "auto" &&
           std::stoull(value) > *env_limit;
  };
  const auto spelling = [&](const Mention& setting) {
    return past_env_limit(setting.name, setting.value)
               ? "an environment with max_episode_steps=" + setting.value
               : as_keyword(setting);
  };
  nb::list list;
  for (const Warning& warning : warnings) {
    nb::dict advice;
    for (const auto& [name, value] : warning.advice) {
      if (!past_env_limit(name, value)) advice[name.c_str()] = value;
    }
    list.append(nb::make_tuple(warning.code, warning.spelled(spelling), advice));
  }
  return list;
}

nb::list unused_among(std::vector<std::string> given, std::span<const Settings> cells) {
  std::erase_if(given, [&](const std::string& name) {
    const auto& get = find_setting(name).get;
    return std::all_of(cells.begin(), cells.end(), [&](const Settings& cell) {
      return get(cell) == get(Settings()) || get(cell) == get({.alpha_visits = kUsualAlphaVisits});
    });
  });
  return list_of(unused_settings(given, cells));
}

}  // namespace qtab::python

NB_MODULE(_core, module) {
  using namespace qtab;
  using namespace qtab::python;
  // Objects that a program still holds at exit are no fault, and the report would alarm its user.
  nb::set_leak_warnings(false);
  module.attr("version") = QTAB_VERSION;
  PyObject* input_error = PyErr_NewExceptionWithDoc(
      "qtab.InputError", "A world, a setting, a table or a file is at fault.", PyExc_ValueError,
      nullptr);
  module.attr("InputError") = nb::handle(input_error);
  nb::register_exception_translator(translate_error, input_error);

  nb::class_<Task>(module, "Task")
      .def(nb::init<>())
      .def("stop", [](Task& task) { task.stop = true; })
      .def_prop_ro("stopped", [](const Task& task) { return task.stop.load(); })
      .def_prop_rw(
          "share_done", [](const Task& task) { return task.share_done.load(); },
          [](Task& task, double share) { task.share_done = share; });
  module.def("declared_settings", declared_settings);
  module.def("declared_figures", declared_figures);
  module.def("setting_name", [](const std::string& name) { return find_setting(name).name; });
  module.def("parse_count",
             [](const std::string& what, const std::string& text, std::uint64_t least) {
               return parse_count(what, text, least, kMaxCount);
             });
  module.attr("max_states") = kMaxStates;
  module.def("check_size", check_size);
  module.def("write_file", [](const std::string& path, const nb::bytes& bytes) {
    const std::string_view content = view_of(bytes);
    const nb::gil_scoped_release released;
    write_file(path, content);
  });

  bind_worlds(module);
  bind_exploring(module);
  bind_runs(module);
  bind_rules(module);
  bind_judging(module);
  bind_agent(module);
  bind_stepping(module);
  bind_sweeps(module);
}
