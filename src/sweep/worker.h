#pragma once

#include <atomic>
#include <deque>

#include "sweep/sweep_world.h"

namespace qtab {

/// Runs that can share lanes, which threads take one by one.
struct Batch {
  LoopFlags flags;
  std::vector<std::uint64_t> runs;
  std::atomic<std::size_t> taken = 0;
};

/// What the threads of one block of runs share.
struct SharedWork {
  const SweepWorlds& worlds;
  const SweepPlan& plan;
  const SweepOptions& options;
  std::size_t threads;
  std::uint64_t first;
  std::deque<Batch> batches = {};
  std::vector<RunResult> results = {};
  std::vector<std::atomic<bool>> finished = {};
  std::atomic<double> runs_done = 0;  ///< With fractions for those in progress.
  StopFlag failed = false;

  bool stopped() const { return is_set(options.stop) || is_set(&failed); }
};

/// One thread's share of a block. `on_tick`, if set, is called about ten times a second,
/// and after each batch.
void work_through(SharedWork& work, const std::function<void()>& on_tick);

}  // namespace qtab
