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
  virtual LaneOffer lanes(const LoopFlags&, const Settings&, std::size_t /*runs*/,
                          std::size_t /*threads*/, TableMemory&) {
    return {};
  }

  virtual bool names_goals(const RunTotals& totals) const = 0;
  /// Of the greedy policy at a run's end, and at a checkpoint, where rollouts would cost too much.
  virtual Score score(const Backend& backend, std::size_t slot, const Settings& settings) = 0;
  virtual double value(const Backend&, std::size_t /*slot*/, const Settings&) { return kUnknown; }
};

/// Gives each thread its own `SweepWorld`. Both keep references to their arguments.
using SweepWorlds = std::function<std::unique_ptr<SweepWorld>()>;
SweepWorlds worlds_in(const Model& model, const SweepPlan& plan, const SweepOptions& options);
SweepWorlds worlds_in(const SimulatorFactory& simulators, const SweepPlan& plan,
                      const SweepOptions& options);

}  // namespace qtab
