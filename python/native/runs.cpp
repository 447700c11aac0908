#include "bindings.h"
#include "qtab/io/results/agent_file.h"
#include "qtab/run/rollouts.h"
#include "qtab/view/report.h"
#include "qtab/view/run_text.h"
#include "spaces.h"

namespace qtab::python {
namespace {

using SharedWorld = std::shared_ptr<const World>;

/// A policy's exact figures, with what is needed to show them.
struct Assessed {
  SharedWorld world;
  Settings settings;
  Assessment assessment;
  Reading reading = {};  ///< Of the run that learned it, if there is one.
};

Effort effort_of(double steps, bool exact, Task& task) {
  return exact ? Effort{.stop = &task.stop} : effort_for(steps, &task.stop);
}

Assessed judge_run(const Run& run, bool exact, Task& task) {
  return {run.world, run.settings, assess(run, effort_of(run.totals().steps, exact, task)),
          run.reading()};
}

Assessed judge_table(const SharedWorld& world, const std::optional<Matrix>& table,
                     const Assignments& given, bool exact, Task& task) {
  const Settings settings = resolve(with_assignments({}, given), outline_of(world->model));
  const auto values = span_of(table);
  const auto q = table ? transferred_table(Table(table->shape(1), {values.begin(), values.end()}),
                                           world->model)
                       : std::vector<double>();
  return {world, settings,
          assess_table(*world, q, settings.gamma, *settings.max_steps,
                       effort_of(kJudgingSteps, exact, task))};
}

/// All that does not depend on the step limit.
Assessed solve_world(const SharedWorld& world, const Assignments& given, bool exact, Task& task) {
  const Model& model = world->model;
  const Outline outline{model.states(), model.actions(), {}, model.own_step_limit()};
  Assessed assessed{world, resolve(with_assignments({}, given), outline), {}};
  ExactAnswer& answer = assessed.assessment;
  answer = solve_in_full(model, assessed.settings.gamma, 0, effort_of(kJudgingSteps, exact, task));
  return assessed;
}

Assessed within_step_limit(Assessed solved, bool exact, Task& task) {
  const Settings& settings = solved.settings;
  const Effort effort = effort_of(kJudgingSteps, exact, task);
  Assessment& answer = solved.assessment;
  add_step_limit(answer, solved.world->model, settings.gamma, *settings.max_steps, effort);
  answer.score = answer.optimal.policy;
  answer.warnings =
      diagnose_solution(*solved.world, answer, settings.gamma, *settings.max_steps, effort);
  return solved;
}

/// The policy where there is a world to draw it in, else the curves.
std::string drawings_of(const Run& run) {
  if (run.world) return policy_svg(*run.world, run.q());
  std::string drawings;
  for (const Picture& picture : run_pictures(run, nullptr)) drawings += picture.svg;
  return drawings;
}

void bind_assessments(nb::module_& module) {
  using J = Assessed;
  nb::class_<J>(module, "Assessment")
      .def_prop_ro("figures",
                   [](const J& j) { return dict_of(judged(j.reading, j.assessment), true); })
      .def_prop_ro("optimal",
                   [](const J& j) {
                     const Optimum& optimal = j.assessment.optimal;
                     return nb::make_tuple(figure(optimal.value), figure(optimal.episode_return));
                   })
      .def(
          "warnings",
          [](const J& j, std::optional<std::uint64_t> env_limit) {
            return list_of(j.assessment.warnings, env_limit);
          },
          nb::arg().none())
      .def_prop_ro("verdict", [](const J& j) { return name_of(j.assessment.verdict); })
      .def_prop_ro("agreement",
                   [](const J& j) {
                     const auto& [reachable, best, unvisited] = j.assessment.agreement;
                     return nb::make_tuple(reachable, best, unvisited);
                   })
      .def("values",
           [](const J& j, bool exact, Task& task) {
             std::vector<double> values;
             {
               const nb::gil_scoped_release released;
               values = Judge(j.world->model)
                            .values(j.assessment.policy, j.settings.gamma,
                                    effort_of(kJudgingSteps, exact, task));
             }
             return array_of(std::move(values));
           })
      .def("optimal_values",
           [](const J& j) { return array_of(optimal_values(j.assessment.solution)); })
      .def("policy", [](const J& j) { return array_of(j.assessment.policy); })
      .def("optimal_policy", [](const J& j) { return array_of(j.assessment.solution.policy); })
      .def("optimal_q",
           [](const J& j) { return array_of(j.assessment.solution.q, j.world->model.actions()); })
      .def("text",
           [](const J& j) { return evaluation_text(*j.world, j.assessment, j.settings, {}); })
      .def("verdict_text", [](const J& j) { return verdict_text(j.assessment, j.settings, {}); })
      .def("solution_text",
           [](const J& j) { return solution_text(*j.world, j.assessment, j.settings, {}); });
  module.def("judge_run", judge_run, WithoutGil());
  module.def("judge_table", judge_table, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg(), WithoutGil());
  module.def("solve", solve_world, WithoutGil());
  module.def("within_step_limit", within_step_limit, WithoutGil());
  module.def(
      "run_report",
      [](const Run& run, const J* assessed, Task& task) {
        return run_report(run, assessed != nullptr ? &assessed->assessment : nullptr, &task.stop);
      },
      nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
  module.def("run_svgs", drawings_of, WithoutGil());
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

Action best_action(const Run& run, State state, nb::handle mask) {
  std::vector<std::uint8_t> flags;
  if (!mask.is_none()) read_mask(mask.ptr(), flags);
  return greedy_action(run.state.table, state, flags);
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
      .def("best_action", best_action, nb::arg(), nb::arg().none())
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
  bind_assessments(module);
}

}  // namespace qtab::python
