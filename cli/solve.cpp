#include "objective.h"
#include "outputs.h"
#include "pages.h"
#include "qtab/io/results/policy_file.h"
#include "qtab/io/results/table_csv.h"
#include "qtab/view/run_text.h"
#include "qtab/view/table_text.h"
#include "qtab/view/valuation_text.h"

namespace qtab::cli {
namespace {

void write_policy(const Arguments& arguments, Console& console, const World& world,
                  const Valuation& best) {
  if (arguments.has("--policy-csv"))
    write_output(arguments.text("--policy-csv"), console, policy_csv(world, best));
}

void solve_discounted(const Arguments& arguments, Console& console, const World& whole,
                      const World& world) {
  constexpr std::size_t kMostRows = 64;
  const Model& model = world.model;
  const Settings settings = resolve(with_assignments({}, arguments.settings),
                                    {model.states(), model.actions(), {}, model.own_step_limit()});
  const Effort effort = arguments.effort(kJudgingSteps);
  const ExactAnswer answer = solve_in_full(model, settings.gamma, *settings.max_steps, effort);
  const Solution& solution = answer.solution;
  const auto warnings =
      diagnose_solution(world, answer, settings.gamma, *settings.max_steps, effort);
  std::unique_ptr<Appraisal> appraisal;
  if (whole.log) {
    appraisal = std::make_unique<Appraisal>(
        appraise(whole, solution.policy, settings.gamma, arguments.caution(), &stop_flag));
  }
  if (arguments.has("--csv"))
    write_output(arguments.text("--csv"), console, table_csv(world, solution.q));
  write_policy(arguments, console, world,
               {{}, solution.value, optimal_values(solution), {}, {solution.policy}});
  console.result(
      [&](auto& output) {
        write_solution_json(world, settings, answer, warnings, appraisal.get(), output);
      },
      [&] {
        return world_heading(world, console.palette) +
               (appraisal ? appraisal_text(*appraisal, settings.gamma, console.palette) : "") +
               values_and_table_text(world, solution.q, kMostRows, console.palette, true) +
               solution_text(world, answer, settings, console.palette);
      });
  console.warn(warnings);
  write_report(arguments, console, world.name + ": solved", [&](Report& page) {
    page.add_solution(world, settings, answer, warnings, appraisal.get());
  });
}

void run_solve(const Arguments& arguments, Console& console) {
  const Objective objective = objective_of(arguments);
  check_outputs(arguments, {"--csv", "--policy-csv", "--report"}, console);
  console.progress("Solving");
  const auto whole = arguments.world();
  objective.check(whole->model);
  const auto world = cautious(
      whole, for_objective(objective, {.caution = arguments.caution(), .stop = &stop_flag}));
  if (objective.discounted()) return solve_discounted(arguments, console, *whole, *world);

  const Valuation best = solve(world->model, objective, {.stop = &stop_flag});
  if (arguments.has("--csv"))
    write_output(arguments.text("--csv"), console,
                 table_csv(*world, action_values(world->model, best)));
  write_policy(arguments, console, *world, best);
  console.result([&](auto& output) { write_valuation_json(*world, best, nullptr, output); },
                 [&] {
                   return world_heading(*world, console.palette) +
                          valuation_text(*world, best, console.palette);
                 });
  console.warn(diagnose_valuation(*world));
  write_report(arguments, console, world->name + ": solved",
               [&](Report& page) { page.add_valuation(*world, best); });
}

}  // namespace

Command solve_command() {
  std::vector<Flag> flags = objective_flags();
  flags.insert(flags.end(),
               {{"--csv", "FILE", "Write the exact Q-table; within a horizon, the first step's"},
                {"--policy-csv", "FILE", "Write each state's action and value, by label"},
                report_flag(),
                exact_flag(),
                caution_flag()});
  return {
      "solve",
      "Work out the exact Q values, the optimal policy and the best return",
      "WORLD",
      1,
      {"solve FrozenLake8x8-v1", "solve CliffWalking-v1 --gamma 1 --csv exact.csv",
       "solve machine.csv --horizon 12 --policy-csv plan.csv", "solve log.csv --report log.html"},
      flags,
      {"gamma", "max_steps"},
      run_solve};
}

}  // namespace qtab::cli
