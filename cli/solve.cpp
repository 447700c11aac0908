#include <nlohmann/json.hpp>
#include <numeric>

#include "objective.h"
#include "outputs.h"
#include "pages.h"
#include "qtab/io/results/policy_file.h"
#include "qtab/io/results/table_csv.h"
#include "qtab/sweep/axes.h"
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

void solve_one(const Arguments& arguments, Console& console,
               const std::shared_ptr<const World>& whole) {
  const Objective objective = objective_of(arguments);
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

/// Each world's own text and section of the page, and then their values side by side.
void solve_each(Arguments arguments, Console& console, const Worlds& worlds) {
  if (arguments.has("--csv") || arguments.has("--policy-csv")) {
    throw InputError(
        "--csv and --policy-csv hold one world's answer, so they do not go with --vary");
  }
  const auto page_path = arguments.flags.extract("--report");
  Report page(worlds.front()->name + ": solved");
  SweepPlan plan{
      .cells = {}, .worlds = worlds, .world_of_cell = std::vector<std::size_t>(worlds.size())};
  std::iota(plan.world_of_cell.begin(), plan.world_of_cell.end(), 0);
  const std::vector<CellAxis> axes = world_axes(plan);
  std::vector<std::vector<std::string>> rows = {{"world", "optimal value"}};
  std::string cells;
  for (const auto& world : worlds) {
    std::string json;
    Console inner;
    inner.brief = console.brief;
    inner.report = page_path ? &page : console.report;
    inner.out = [&](std::string_view text) { console.show(text); };
    inner.json_copy = [&](std::string_view text) { json += text; };
    solve_one(arguments, inner, world);
    console.show("\n");
    const auto value = nlohmann::json::parse(json)["optimal"]["value"];
    rows.push_back({world_label(axes, rows.size() - 1),
                    value.is_null() ? "-" : number_text(value.get<double>(), 6)});
    cells += (cells.empty() ? "" : ",") + json.substr(0, json.size() - 1);
  }
  console.result([&](auto& output) { output.sink("{\"cells\":[" + cells + "]}\n"); },
                 [&] { return aligned(rows, "<>"); });
  page.add_table("Side by side", rows);
  if (page_path) write_output(page_path.mapped(), console, page.html());
}

void run_solve(const Arguments& arguments, Console& console) {
  objective_of(arguments);
  check_outputs(arguments, {"--csv", "--policy-csv", "--report"}, console);
  if (arguments.lists.contains("--vary")) return solve_each(arguments, console, arguments.worlds());
  console.progress("Solving");
  solve_one(arguments, console, arguments.world());
}

}  // namespace

Command solve_command() {
  std::vector<Flag> flags = objective_flags();
  flags.insert(flags.end(),
               {{"--csv", "FILE", "Write the exact Q-table; within a horizon, the first step's"},
                {"--policy-csv", "FILE", "Write each state's action and value, by label"},
                vary_flag(),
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
