#pragma once

#include <functional>

#include "qtab/backends/run_state.h"
#include "qtab/model/errors.h"
#include "qtab/run/run.h"

namespace qtab {

/// Looks at a run between the episodes that it asks for. Watching never changes a run.
class Watcher {
 public:
  virtual ~Watcher() = default;
  /// The next count of finished episodes, above `finished`, at which to call `on_episode`.
  virtual std::uint64_t next_episode(std::uint64_t finished) = 0;
  virtual void on_episode(const Run& run) = 0;
  /// Who sees each step from now until then, if anyone.
  virtual Observer* observer(std::uint64_t /*finished*/) { return nullptr; }
};

struct TrainOptions {
  std::optional<Window> window = {};  ///< The episodes that `Training::means` covers; else all.
  const StopFlag* stop = nullptr;
  std::vector<Watcher*> watchers = {};
  std::function<void(const Run&)> on_tick = {};  ///< Called about ten times a second.
};

struct Training {
  EpisodeMeans means;
  double seconds;
  bool interrupted;  ///< The run is whole all the same, and can go on.
  Reading reading;   ///< For its figures; see `judged`.
};

/// Trains a run in its world until its budget is spent.
Training train(Run& run, const TrainOptions& options = {});

/// The same in any world; `stepper` takes the steps. See `qtab/run/simulator.h`.
Training train_with(Run& run, const Stepper& stepper, const TrainOptions& options);

}  // namespace qtab
