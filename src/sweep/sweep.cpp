#include "qtab/sweep/sweep.h"

#include <algorithm>
#include <map>
#include <set>

#include "diagnose/advice.h"
#include "model/stopwatch.h"
#include "qtab/sweep/axes.h"
#include "sweep/resuming.h"
#include "sweep/sweep_world.h"

namespace qtab {
namespace {

Effort effort_for_plan(const SweepPlan& plan, const StopFlag* stop) {
  if (plan.exact) return {.stop = stop};
  double steps = 0;
  for (const Settings& cell : plan.cells) steps += likely_steps(cell);
  return effort_for(steps * plan.runs, stop);
}

const World& world_of(const World& first, const SweepPlan& plan, std::size_t cell) {
  return plan.worlds.empty() ? first : *plan.worlds[plan.world_of(cell)];
}

/// Adds the optima of one world's cells, which share the work on the same discount or step limit.
void add_optima(std::vector<Optimum>& optima, const Model& model, std::span<const Settings> cells,
                const Effort& effort) {
  std::map<std::uint64_t, double> best_returns;
  std::map<double, std::map<std::uint64_t, Optimum>> tasks;
  for (const Settings& cell : cells) tasks[cell.gamma][*cell.max_steps];
  for (auto& [gamma, by_limit] : tasks) {
    ExactAnswer answer = solve(model, gamma, 0, effort);
    for (auto& [limit, optimum] : by_limit) {
      if (!best_returns.contains(limit)) best_returns[limit] = best_return(model, limit, effort);
      score_optimal_policy(answer, model, gamma, limit, effort);
      optimum = answer.optimal;
      optimum.episode_return = best_returns[limit];
    }
  }
  for (const Settings& cell : cells) optima.push_back(tasks[cell.gamma][*cell.max_steps]);
}

std::vector<Optimum> optima_of(const World* world, const SweepPlan& plan, const Effort& effort) {
  std::vector<Optimum> optima;
  const std::size_t size = plan.cells_per_world();
  for (std::size_t first = 0; world != nullptr && first < plan.cells.size(); first += size) {
    const World& own = world_of(*world, plan, first);
    if (!own.random)
      add_optima(optima, own.model, std::span(plan.cells).subspan(first, size), effort);
    optima.resize(first + size);
  }
  return optima;
}

Sweep run_plan(const World* world, const SweepPlan& plan, const std::vector<Optimum>& optima,
               const Runner& runner, const SweepOptions& options) {
  SweepSummary summary(plan, optima);
  std::uint64_t finished = 0;
  std::uint64_t reused = 0;
  const auto hand_over = [&](const RunFigures& run) {
    if (options.on_run) options.on_run(run.index, run.end);
    if (options.on_curve) options.on_curve(run.index, run.curve);
  };
  auto earlier = options.earlier.begin();
  const auto add_earlier_than = [&](std::uint64_t turn) {
    for (; earlier != options.earlier.end() && plan.turn_of(earlier->index) <= turn; ++earlier) {
      if (plan.turn_of(earlier->index) == turn) continue;  // It has been made again.
      const std::size_t cell = earlier->index / plan.runs;
      std::optional<Optimum> own;
      if (world != nullptr && world_of(*world, plan, cell).random) {
        const Settings settings = plan.settings_of(earlier->index);
        own = own_optimum(drawn_for(world_of(*world, plan, cell), settings)->model, settings, plan,
                          nullptr);
      }
      if (world != nullptr) check_gap(*earlier, own.value_or(optima[cell]), plan);
      summary.add(*earlier, own);
      hand_over(*earlier);
      ++reused;
    }
  };
  check_earlier_runs(plan, runner, options);
  const SweepPlan left = what_is_left(plan, options);
  if (left.turns() > 0) {
    runner(left, options, [&](const RunResult& run) {
      add_earlier_than(plan.turn_of(run.index));
      hand_over(summary.add(run));
      ++finished;
    });
  }
  add_earlier_than(kNever);
  Sweep sweep = summary.finish();
  sweep.interrupted = finished < left.turns();
  sweep.earlier_runs = reused;
  return sweep;
}

void confirm_winner(Sweep& sweep, const World* world, const Runner& runner, SweepOptions options) {
  options.on_run = {};
  options.on_state = {};
  options.on_curve = {};
  options.earlier = {};
  const CellSummary& winner = sweep.cells[sweep.ranking.front()];
  SweepPlan again = sweep.plan;
  again.checkpoints = 0;
  again.cells = {winner.settings};
  for (const Settings& cell : sweep.plan.cells) {
    again.cells[0].seed = std::max(again.cells[0].seed, cell.seed + again.runs);
  }
  const Sweep confirmed = run_plan(
      world, again, std::vector(world != nullptr ? 1 : 0, winner.optimal), runner, options);
  sweep.interrupted = confirmed.interrupted;
  if (!confirmed.interrupted) sweep.confirmation = confirmed.cells.front();
}

/// `ranking` has the cells of this world.
std::vector<Warning> diagnose_cells(const World& world, const Sweep& sweep,
                                    std::span<const std::size_t> ranking, const Effort& effort) {
  const auto cells =
      std::span(sweep.cells)
          .subspan(ranking.front() / ranking.size() * ranking.size(), ranking.size());
  const auto success = [](const CellSummary& cell) { return cell.figures[kGreedySuccess].mean; };
  const CellSummary* first = &sweep.cells[ranking.front()];
  const CellSummary* weakest = first;
  for (const CellSummary& cell : cells) {
    const bool other_task = cell.settings.gamma != first->settings.gamma ||
                            cell.settings.max_steps != first->settings.max_steps;
    if (other_task && (weakest == first || success(cell) < success(*weakest))) weakest = &cell;
  }
  std::vector<Warning> warnings;
  for (const CellSummary* cell : {first, weakest}) {
    if (world.random) break;  // Its optimum is a mean, and true of no one world.
    for (Warning& warning : diagnose_world(world, {{}, cell->optimal}, cell->settings.gamma,
                                           *cell->settings.max_steps, success(*cell), effort)) {
      if (!has(warnings, warning.code)) warnings.push_back(std::move(warning));
    }
    if (weakest == first) break;
  }
  for (const CellSummary& cell : cells) {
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

void diagnose_worlds(const World& first, Sweep& sweep, const Effort& effort) {
  const SweepPlan& plan = sweep.plan;
  const std::vector<CellAxis> axes = world_axes(plan);
  const std::size_t size = plan.cells_per_world();
  for (std::size_t cell = 0; cell < plan.cells.size(); cell += size) {
    const auto ranking = std::span(sweep.ranking).subspan(cell, size);
    for (Warning warning : diagnose_cells(world_of(first, plan, cell), sweep, ranking, effort)) {
      if (has(sweep.warnings, warning.code)) continue;
      if (!axes.empty()) warning.message += " This is in " + world_label(axes, cell) + '.';
      sweep.warnings.push_back(std::move(warning));
    }
  }
}

bool seeds_overlap(const SweepPlan& plan) {
  std::set<std::uint64_t> seeds;
  for (const Settings& cell : plan.cells) seeds.insert(cell.seed);
  const auto too_near = [&](std::uint64_t a, std::uint64_t b) { return b - a < plan.runs; };
  return std::adjacent_find(seeds.begin(), seeds.end(), too_near) != seeds.end();
}

Runner runner_here(const auto& source) {
  return [&](const SweepPlan& part, const SweepOptions& options, const ResultSink& sink) {
    run_block(source, part, 0, part.turns(), options, sink);
  };
}

}  // namespace

Sweep sweep_with(const World* world, const SweepPlan& plan, const Runner& runner,
                 const SweepOptions& options) {
  const Stopwatch watch;
  const Effort effort = effort_for_plan(plan, options.stop);
  Sweep sweep = run_plan(world, plan, optima_of(world, plan, effort), runner, options);
  if (!sweep.interrupted && plan.cells.size() > 1 && plan.worlds.empty())
    confirm_winner(sweep, world, runner, options);
  if (!sweep.interrupted && world != nullptr) {
    try {
      diagnose_worlds(*world, sweep, effort);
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
  if (sweep.earlier_runs > 0 && plan.checkpoints > 0 && !options.needs_curves) {
    sweep.warnings.push_back(
        {"curves-partial", "The curves leave out the runs that were read from the file. With " +
                               mention("curves") +
                               ", a sweep keeps them, and makes any that are lacking."});
  }
  sweep.seconds = watch.seconds();
  return sweep;
}

Sweep sweep(const World& world, const SweepPlan& plan, const SweepOptions& options) {
  return sweep_with(&world, resolve(plan, outline_of(world.model)), runner_here(world), options);
}

Sweep sweep(const Worlds& worlds, const SweepPlan& plan, const SweepOptions& options) {
  const SweepPlan resolved = plan.worlds.empty() ? resolve(plan, worlds) : plan;
  return sweep_with(worlds.front().get(), resolved, runner_here(*worlds.front()), options);
}

Sweep sweep(const SimulatorFactory& simulators, const SweepPlan& plan,
            const SweepOptions& options) {
  return sweep_with(nullptr, resolve(plan, simulators.outline), runner_here(simulators), options);
}

}  // namespace qtab
