#pragma once

#include <memory>

#include "backends/backend.h"
#include "qtab/sweep/sweep.h"
#include "sweep/table_memory.h"

namespace qtab {

/// A back end that steps many runs together.
struct LaneOffer {
  std::unique_ptr<Backend> backend = {};  ///< Null if these runs go faster one at a time.
  std::size_t slots = 0;
  std::size_t fewest = 0;  ///< Fewer runs than this go faster one at a time.
};

/// Where one thread of a sweep trains and judges its runs: in a model, or in simulators.
class SweepWorld {
 public:
  virtual ~SweepWorld() = default;

  virtual RunState first_state(const Settings& settings) = 0;
  /// What steps a run alone, from where it is.
  virtual Stepper stepper(RunState& state, const Settings& settings) = 0;
  /// For this many runs a thread, all with these flags and settings much like these. Their tables
  /// come out of the thread's memory.
  virtual LaneOffer lanes(LoopFlags, const Settings&, std::size_t /*runs*/, std::size_t /*threads*/,
                          TableMemory&) {
    return {};
  }

  /// See `LoopFlags`. In a random world it is that of the run that was last begun.
  virtual const double* regrets(const Settings&) { return nullptr; }

  virtual bool names_goals(const RunTotals& totals) const = 0;
  /// Adds what is known of the greedy policy at a run's end.
  virtual void judge(const Backend&, std::size_t slot, const Settings&, RunResult& result) = 0;
  /// The same at a checkpoint, with the table's errors. Rollouts would cost too much there.
  virtual void measure(const Backend&, std::size_t /*slot*/, const Settings&, Reading&) {}
};

/// Gives each thread its own `SweepWorld`, by its number in the plan. Both keep references to their
/// arguments.
using SweepWorlds = std::function<std::unique_ptr<SweepWorld>(std::size_t world)>;
SweepWorlds worlds_in(const World& first, const SweepPlan& plan, const SweepOptions& options);
SweepWorlds worlds_in(const SimulatorFactory& simulators, const SweepPlan& plan,
                      const SweepOptions& options);

/// A run's own draw of a random world, and the optimum there.
std::shared_ptr<const World> drawn_for(const World& world, const Settings& settings);
Optimum own_optimum(const Model& model, const Settings& settings, const SweepPlan& plan,
                    const StopFlag* stop);

}  // namespace qtab
