#include "outputs.h"
#include "qtab/io/results/table_csv.h"
#include "qtab/view/run_text.h"
#include "qtab/view/table_text.h"

namespace qtab::cli {
namespace {

void run_solve(const Arguments& arguments, Console& console) {
  constexpr std::size_t kMostRows = 64;
  const Settings given = with_assignments({}, arguments.settings);
  check_outputs(arguments, {"--csv"}, console);
  console.progress("Solving");
  const auto world = arguments.world();
  const Settings settings = resolve(given, outline_of(world->model));
  const Effort effort = arguments.effort(kJudgingSteps);
  const ExactAnswer answer =
      solve_in_full(world->model, settings.gamma, *settings.max_steps, effort);
  const auto warnings =
      diagnose_solution(*world, answer, settings.gamma, *settings.max_steps, effort);
  if (arguments.has("--csv")) {
    write_output(arguments.text("--csv"), console, table_csv(*world, answer.solution.q));
  }
  if (console.report != nullptr) {
    console.report->add_evaluation(*world, settings,
                                   {evaluate_optimum(world->model, answer), warnings});
  }
  console.result(
      [&](auto& output) { write_solution_json(*world, settings, answer, warnings, output); },
      [&] {
        return world_heading(*world, console.palette) +
               values_and_table_text(*world, answer.solution.q, kMostRows, console.palette, true) +
               solution_text(*world, answer, settings, console.palette);
      });
  console.warn(warnings);
}

}  // namespace

Command solve_command() {
  return {"solve",
          "Work out the exact Q values, the optimal policy and the best return",
          "WORLD",
          1,
          {"solve FrozenLake8x8-v1", "solve CliffWalking-v1 --gamma 1 --csv exact.csv"},
          {{"--csv", "FILE", "Write the exact Q-table"}, exact_flag()},
          {"gamma", "max_steps"},
          run_solve};
}

}  // namespace qtab::cli
