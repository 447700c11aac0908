#include "qtab/sweep/sweep.h"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/advice.h"
#include "model/stopwatch.h"
#include "sweep/sweep_world.h"

namespace qtab {
namespace {

Effort effort_for_plan(const SweepPlan& plan, const StopFlag* stop) {
  if (plan.exact) return {.stop = stop};
  double steps = 0;
  for (const Settings& cell : plan.cells) steps += likely_steps(cell);
  return effort_for(steps * plan.runs, stop);
}

/// Each cell's optimum. Cells share the work on the same discount or step limit.
std::vector<Optimum> optima_of(const Model& model, const SweepPlan& plan, const Effort& effort) {
  std::map<std::uint64_t, double> best_returns;
  std::map<double, std::map<std::uint64_t, Optimum>> tasks;
  for (const Settings& cell : plan.cells) tasks[cell.gamma][*cell.max_steps];
  for (auto& [gamma, by_limit] : tasks) {
    ExactAnswer answer = solve(model, gamma, 0, effort);
    for (auto& [limit, optimum] : by_limit) {
      if (!best_returns.contains(limit)) best_returns[limit] = best_return(model, limit, effort);
      score_optimal_policy(answer, model, gamma, limit, effort);
      optimum = answer.optimal;
      optimum.episode_return = best_returns[limit];
    }
  }
  std::vector<Optimum> optima;
  optima.reserve(plan.cells.size());
  for (const Settings& cell : plan.cells) optima.push_back(tasks[cell.gamma][*cell.max_steps]);
  return optima;
}

Sweep run_plan(const SweepPlan& plan, std::vector<Optimum> optima, const Runner& runner,
               const SweepOptions& options) {
  SweepSummary summary(plan, std::move(optima));
  std::uint64_t finished = 0;
  runner(plan, options, [&](const RunResult& run) {
    const FigureValues figures = summary.add(run);
    ++finished;
    if (options.on_run) options.on_run(run.index, figures);
  });
  Sweep sweep = summary.finish();
  sweep.interrupted = finished < plan.total_runs();
  return sweep;
}

void confirm_winner(Sweep& sweep, bool has_model, const Runner& runner, SweepOptions options) {
  options.on_run = {};
  options.on_state = {};
  const CellSummary& winner = sweep.cells[sweep.ranking.front()];
  SweepPlan again = sweep.plan;
  again.checkpoints = 0;
  again.cells = {winner.settings};
  for (const Settings& cell : sweep.plan.cells) {
    again.cells[0].seed = std::max(again.cells[0].seed, cell.seed + again.runs);
  }
  const Sweep confirmed =
      run_plan(again, std::vector(has_model ? 1 : 0, winner.optimal), runner, options);
  sweep.interrupted = confirmed.interrupted;
  if (!confirmed.interrupted) sweep.confirmation = confirmed.cells.front();
}

std::vector<Warning> diagnose_cells(const World& world, const Sweep& sweep, const Effort& effort) {
  const auto success = [](const CellSummary& cell) { return cell.figures[kGreedySuccess].mean; };
  const CellSummary* first = &sweep.cells[sweep.ranking.front()];
  const CellSummary* weakest = first;
  for (const CellSummary& cell : sweep.cells) {
    const bool other_task = cell.settings.gamma != first->settings.gamma ||
                            cell.settings.max_steps != first->settings.max_steps;
    if (other_task && (weakest == first || success(cell) < success(*weakest))) weakest = &cell;
  }
  std::vector<Warning> warnings;
  for (const CellSummary* cell : {first, weakest}) {
    for (Warning& warning : diagnose_world(world, {{}, cell->optimal}, cell->settings.gamma,
                                           *cell->settings.max_steps, success(*cell), effort)) {
      if (!has(warnings, warning.code)) warnings.push_back(std::move(warning));
    }
    if (weakest == first) break;
  }
  for (const CellSummary& cell : sweep.cells) {
    const Settings& settings = cell.settings;
    const bool settles = settings.epsilon_decay < 1 || settings.epsilon_linear;
    if (!(cell.failed.mean > 0.5) ||
        !learns_to_explore(settings, settles ? settings.epsilon_min : settings.epsilon))
      continue;
    warnings.emplace_back("on-policy",
                          on_policy_words(settings) +
                              " Its runs count as short beside an optimum that never explores.");
    break;
  }
  return warnings;
}

bool seeds_overlap(const SweepPlan& plan) {
  std::set<std::uint64_t> seeds;
  for (const Settings& cell : plan.cells) seeds.insert(cell.seed);
  const auto too_near = [&](std::uint64_t a, std::uint64_t b) { return b - a < plan.runs; };
  return std::adjacent_find(seeds.begin(), seeds.end(), too_near) != seeds.end();
}

Runner runner_here(const auto& source) {
  return [&](const SweepPlan& part, const SweepOptions& options, const ResultSink& sink) {
    run_block(source, part, 0, part.total_runs(), options, sink);
  };
}

}  // namespace

Sweep sweep_with(const World* world, const SweepPlan& plan, const Runner& runner,
                 const SweepOptions& options) {
  const Stopwatch watch;
  const Effort effort = effort_for_plan(plan, options.stop);
  Sweep sweep = run_plan(
      plan, world != nullptr ? optima_of(world->model, plan, effort) : std::vector<Optimum>(),
      runner, options);
  if (!sweep.interrupted && plan.cells.size() > 1)
    confirm_winner(sweep, world != nullptr, runner, options);
  if (!sweep.interrupted && world != nullptr) {
    try {
      sweep.warnings = diagnose_cells(*world, sweep, effort);
    } catch (const Interrupted&) {
      sweep.interrupted = true;
    }
  }
  if (seeds_overlap(plan)) {
    sweep.warnings.push_back(
        {"seeds-overlap", "Each seed in the list starts a whole cell of " + mention("runs") +
                              " seeds, so the cells share runs. Give one " + mention("seed") +
                              ", or add " + mention("runs", "1") + "."});
  }
  sweep.seconds = watch.seconds();
  return sweep;
}

Sweep sweep(const World& world, const SweepPlan& plan, const SweepOptions& options) {
  return sweep_with(&world, resolve(plan, outline_of(world.model)), runner_here(world.model),
                    options);
}

Sweep sweep(const SimulatorFactory& simulators, const SweepPlan& plan,
            const SweepOptions& options) {
  return sweep_with(nullptr, resolve(plan, simulators.outline), runner_here(simulators), options);
}

}  // namespace qtab
