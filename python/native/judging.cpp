// Exact answers, in stages, so that Python can leave the costly ones until they are read.

#include "bindings.h"
#include "qtab/view/report.h"
#include "qtab/view/run_text.h"
#include "qtab/view/valuation_text.h"
#include "qtab/view/verdict_text.h"

namespace qtab::python {
namespace {

/// A policy's exact figures, with what is needed to show them.
struct Assessed {
  SharedWorld world;
  Settings settings;
  Assessment assessment;
  Reading reading = {};  ///< Of the run that learned it, if there is one.
};

/// What is asked of a world.
struct Question {
  SharedWorld world;
  Objective objective;
  Settings settings;
  bool exact;

  Question(SharedWorld asked, const Assignments& given, std::optional<std::uint64_t> horizon,
           bool average, bool exact)
      : world(std::move(asked)), objective(objective_from(given, horizon, average)), exact(exact) {
    const Model& model = world->model;
    objective.check(model);
    settings = resolve(with_assignments({}, given),
                       {model.states(), model.actions(), {}, model.own_step_limit()});
  }

  Effort effort(Task& task) const {
    return exact ? Effort{.stop = &task.stop} : effort_for(kJudgingSteps, &task.stop);
  }
};

struct Valued {
  Question question;
  Valuation valuation;
  std::vector<double> q = {};  ///< If the policy is a table's.
  bool given = true;           ///< Whether it is neither a table's nor the random one.

  const World& world() const { return *question.world; }
};

Assessed judge_run(const Run& run, bool exact, Task& task) {
  const Effort effort =
      exact ? Effort{.stop = &task.stop} : effort_for(run.totals().steps, &task.stop);
  return {run.world, run.settings, assess(run, effort), run.reading()};
}

Valued value_table(const Question& asked, const std::optional<Matrix>& table, Task& task) {
  const Model& model = asked.world->model;
  const auto values = span_of(table);
  auto q = table ? transferred_table(Table(table->shape(1), {values.begin(), values.end()}), model)
                 : std::vector<double>();
  Valuation valuation = value_policy(*asked.world, {greedy_policy(q, model.actions())},
                                     asked.objective, asked.effort(task));
  return {asked, std::move(valuation), std::move(q), false};
}

Valued value_array(const Question& asked, const std::vector<std::size_t>& shape,
                   const Column<double>& numbers, Task& task) {
  const auto flat = span_of(numbers);
  try {
    FixedPolicy policy =
        policy_from(asked.world->model, shape, {flat.begin(), flat.end()}, asked.objective);
    return {asked,
            evaluate(asked.world->model, std::move(policy), asked.objective, {.stop = &task.stop})};
  } catch (const PairError& fault) {
    asked.world->refuse(fault);
  }
}

Assessed assess_valued(const Valued& valued, Task& task) {
  const auto& [world, objective, settings, exact] = valued.question;
  const Effort effort = valued.question.effort(task);
  return {world, settings,
          valued.given
              ? assess_policy(*world, valued.valuation, *settings.max_steps, effort,
                              {.stop = &task.stop})
              : assess_table(*world, valued.q, settings.gamma, *settings.max_steps, effort)};
}

/// All that does not depend on the step limit.
Assessed solve_discounted(const Question& asked, Task& task) {
  Assessed assessed{asked.world, asked.settings, {}};
  ExactAnswer& answer = assessed.assessment;
  answer = solve_in_full(asked.world->model, asked.settings.gamma, 0, asked.effort(task));
  return assessed;
}

Assessed within_step_limit(const Question& asked, Assessed solved, Task& task) {
  const Settings& settings = solved.settings;
  const Effort effort = asked.effort(task);
  Assessment& answer = solved.assessment;
  add_step_limit(answer, solved.world->model, settings.gamma, *settings.max_steps, effort);
  answer.score = answer.optimal.policy;
  answer.warnings =
      diagnose_solution(*solved.world, answer, settings.gamma, *settings.max_steps, effort);
  return solved;
}

/// [step][state][action].
std::vector<double> all_action_values(const Valued& valued) {
  const Model& model = valued.world().model;
  const std::uint64_t steps = valued.valuation.objective.horizon.value_or(1);
  if (steps * model.pairs() > kMaxOutcomes) {
    throw InputError("q would hold over 2^29 numbers; use policy, value_of or a shorter horizon");
  }
  std::vector<double> all;
  all.reserve(steps * model.pairs());
  for (std::uint64_t step = 0; step < steps; ++step) {
    const std::vector<double> q = action_values(model, valued.valuation, step);
    all.insert(all.end(), q.begin(), q.end());
  }
  return all;
}

std::string page_of(const World& world, const char* topic,
                    const std::function<void(Report&)>& add) {
  Report page(world.name + topic);
  add(page);
  return page.html();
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
      .def("optimal_values",
           [](const J& j) { return array_of(optimal_values(j.assessment.solution)); })
      .def("optimal_policy", [](const J& j) { return array_of(j.assessment.solution.policy); })
      .def("optimal_q",
           [](const J& j) { return array_of(j.assessment.solution.q, j.world->model.actions()); })
      .def(
          "appraise",
          [](const J& j, const World& whole, std::optional<double> caution, Task& task) {
            return appraise(whole, j.assessment.solution.policy, j.settings.gamma, caution,
                            &task.stop);
          },
          nb::arg(), nb::arg().none(), nb::arg(), WithoutGil())
      .def("text",
           [](const J& j) { return evaluation_text(*j.world, j.assessment, j.settings, {}); })
      .def("verdict_text",
           [](const J& j) { return verdict_text(*j.world, j.assessment, j.settings, {}); })
      .def(
          "solution_text",
          [](const J& j, const Appraisal* appraisal) {
            return (appraisal != nullptr ? appraisal_text(*appraisal, j.settings.gamma, {}) : "") +
                   solution_text(*j.world, j.assessment, j.settings, {});
          },
          nb::arg().none())
      .def(
          "solution_report",
          [](const J& j, const Appraisal* appraisal) {
            return page_of(*j.world, ": solved", [&](Report& page) {
              page.add_solution(*j.world, j.settings, j.assessment, j.assessment.warnings,
                                appraisal);
            });
          },
          nb::arg().none(), WithoutGil())
      .def(
          "report",
          [](const J& j, const Valued& own) {
            return page_of(*j.world, ": a policy, judged", [&](Report& page) {
              page.add_evaluation(*j.world, j.settings, j.assessment, &own.valuation);
            });
          },
          WithoutGil());
  nb::class_<Appraisal>(module, "Appraisal")
      .def_prop_ro("estimate", [](const Appraisal& a) { return tuple_of(a.estimate); })
      .def_prop_ro("logged", [](const Appraisal& a) { return tuple_of(a.logged); });
  module.def("judge_run", judge_run, WithoutGil());
  module.def(
      "run_report",
      [](const Run& run, const J* assessed, Task& task) {
        return run_report(run, assessed != nullptr ? &assessed->assessment : nullptr, &task.stop);
      },
      nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
}

void bind_valuations(nb::module_& module) {
  using V = Valued;
  nb::class_<Comparison>(module, "Comparison")
      .def_prop_ro("optimum", [](const Comparison& c) { return figure(c.optimum); })
      .def_prop_ro("gap", [](const Comparison& c) { return figure(c.gap); })
      .def_prop_ro("verdict", [](const Comparison& c) { return name_of(c.verdict); });
  nb::class_<V>(module, "Valued")
      .def_prop_ro("value", [](const V& v) { return figure(v.valuation.value); })
      .def("values",
           [](const V& v) { return array_of(v.valuation.values, v.world().model.states()); })
      .def("gains", [](const V& v) { return array_of(v.valuation.gains); })
      .def("actions", [](const V& v) { return array_of(v.valuation.policy.actions); })
      .def("q", [](const V& v) { return array_of(all_action_values(v)); })
      .def("warnings", [](const V& v) { return list_of(diagnose_valuation(v.world())); })
      .def(
          "within_step_limit",
          [](const V& v, Task& task) {
            const Score score = Judge(v.world().model)
                                    .score(v.valuation.policy, std::nullopt,
                                           *v.question.settings.max_steps, v.question.effort(task));
            return std::pair(score.episode_return, score.success);
          },
          WithoutGil())
      .def(
          "compare",
          [](const V& v, Task& task) {
            return compare_policy(v.world(), v.valuation, {.stop = &task.stop});
          },
          WithoutGil())
      .def("assess", assess_valued, WithoutGil())
      .def(
          "text",
          [](const V& v, const Comparison* comparison) {
            if (v.valuation.objective.discounted())
              return v.given ? valuation_table_text(v.world(), v.valuation, "Values", {}) : "";
            return comparison != nullptr ? comparison_text(v.world(), *comparison, {})
                                         : valuation_text(v.world(), v.valuation, {});
          },
          nb::arg().none())
      .def(
          "report",
          [](const V& v, const Comparison* comparison) {
            return page_of(
                v.world(), comparison != nullptr ? ": a policy, judged" : ": solved",
                [&](Report& page) { page.add_valuation(v.world(), v.valuation, comparison); });
          },
          nb::arg().none(), WithoutGil());
}

}  // namespace

void bind_judging(nb::module_& module) {
  bind_assessments(module);
  bind_valuations(module);
  nb::class_<Question>(module, "Question")
      .def(nb::init<SharedWorld, const Assignments&, std::optional<std::uint64_t>, bool, bool>(),
           nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def_prop_ro("discounted", [](const Question& asked) { return asked.objective.discounted(); })
      .def("heading", [](const Question& asked) { return world_heading(*asked.world, {}); })
      .def(
          "cautious",
          [](Question asked, std::optional<double> caution, Task& task) {
            asked.world =
                cautious(asked.world,
                         for_objective(asked.objective, {.caution = caution, .stop = &task.stop}));
            return asked;
          },
          nb::arg().none(), nb::arg(), WithoutGil())
      .def("solve_discounted", solve_discounted, WithoutGil())
      .def("within_step_limit", within_step_limit, WithoutGil())
      .def(
          "solve",
          [](const Question& asked, Task& task) {
            return Valued{asked, solve(asked.world->model, asked.objective, {.stop = &task.stop})};
          },
          WithoutGil())
      .def("value_table", value_table, nb::arg().none(), nb::arg(), WithoutGil())
      .def("value_array", value_array, WithoutGil());
  module.def(
      "cautious",
      [](const SharedWorld& world, std::optional<double> caution, Task& task) {
        return cautious(world, {.caution = caution, .stop = &task.stop});
      },
      nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
}

}  // namespace qtab::python
