#pragma once

#include "qtab/learn/events.h"
#include "qtab/run/run.h"

namespace qtab {

/// A learner for the user's own loop, with the rules of `train`. Budgets and the step limit are the
/// loop's business. A mask has one flag an action; an empty one leaves the state as it was.
class Agent {
 public:
  using Mask = std::span<const std::uint8_t>;

  Agent(const Outline& world, const Settings& settings) : Agent(start_run(world, settings)) {}
  explicit Agent(Run run);

  Action act(State state, Mask mask = {});
  /// Give `next_action` if you know the action that followed, as in a log. Without it, a rule that
  /// needs one picks it here, and the next `act` returns it. After a terminated step it is ignored.
  void observe(State state, Action action, const Transition& transition, Mask next_mask = {},
               std::optional<Action> next_action = {});

  const Run& run() const { return run_; }

 private:
  void check_state(State state) const;
  void check_action(const char* what, Action action) const;

  Run run_;
  LoopFlags flags_;
  Hyperparameters<Scalar> hyper_;
};

}  // namespace qtab
