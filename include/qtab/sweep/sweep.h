#pragma once

#include <functional>

#include "qtab/backends/run_state.h"
#include "qtab/run/rollouts.h"
#include "qtab/sweep/summary.h"

namespace qtab {

using ResultSink = std::function<void(const RunResult&)>;

/// How to run a sweep. Nothing here changes a result.
struct SweepOptions {
  std::size_t threads = 0;           ///< 0 for one a core.
  std::string instruction_set = {};  ///< One of `instruction_sets()`; empty for the fastest way.
  const StopFlag* stop = nullptr;    ///< Once set, the sweep covers the runs that have finished.
  /// Each planned run's figures, in the order of their turns, on the calling thread.
  std::function<void(std::uint64_t index, const FigureValues&)> on_run = {};
  /// About ten times a second, on the calling thread.
  std::function<void(double share_done)> on_tick = {};
  /// Each planned run's tables, as it ends, on the thread that ran it.
  std::function<void(std::uint64_t index, const RunState&)> on_state = {};
  /// Just after `on_run`, that run's figures at each checkpoint that it reached.
  std::function<void(std::uint64_t index, std::span<const FigureValues>)> on_curve = {};
  /// Runs that were made before, in the order of their turns. They count as if they were made now.
  std::span<const RunFigures> earlier = {};
  bool needs_curves = false;  ///< Whether one of those that has no curve is made again.
};

/// The vector instruction sets that this processor has, fastest first, and "scalar".
std::vector<std::string> instruction_sets();

Sweep sweep(const World& world, const SweepPlan& plan, const SweepOptions& options = {});
/// Every cell in each of the worlds.
Sweep sweep(const Worlds& worlds, const SweepPlan& plan, const SweepOptions& options = {});

/// Makes simulators, with their type erased. See `qtab/sweep/simulators.h`.
struct SimulatorFactory {
  Outline outline;
  /// Begins a run's first episode in a new simulator, which the result keeps.
  std::function<Stepper(RunState&, const Settings&)> begin;
  std::function<Rollouts(const Table&, std::uint64_t seed, const RolloutPlan&)> roll_out;
};

Sweep sweep(const SimulatorFactory& simulators, const SweepPlan& plan,
            const SweepOptions& options = {});

// The parts of `sweep`, for running one elsewhere. All take plans that `resolve` has made.

/// Carries out a plan's runs, and hands the results to the sink in the order of their turns.
using Runner = std::function<void(const SweepPlan&, const SweepOptions&, const ResultSink&)>;

/// A sweep through `runner`. `world` is the plan's first, or null if there is no model to judge by.
Sweep sweep_with(const World* world, const SweepPlan& plan, const Runner& runner,
                 const SweepOptions& options);

/// Carries out the runs of turns `first` to `first + count` here, in lanes and on threads.
void run_block(const World& world, const SweepPlan& plan, std::uint64_t first, std::uint64_t count,
               const SweepOptions& options, const ResultSink& sink);
void run_block(const SimulatorFactory& simulators, const SweepPlan& plan, std::uint64_t first,
               std::uint64_t count, const SweepOptions& options, const ResultSink& sink);

}  // namespace qtab
