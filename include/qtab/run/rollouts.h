#pragma once

#include "qtab/run/run.h"
#include "qtab/run/simulator.h"
#include "qtab/run/statistics.h"

namespace qtab {

/// The lowest-numbered best action that the mask allows. With no mask, the table's own decides.
/// Throws `InputError` if the state is not the table's, or allows no action.
Action greedy_action(const Table& table, State state, ActionMask mask = {});

/// Episodes go on until there are both this many of them and this many steps.
struct RolloutPlan {
  std::optional<double> gamma = {};  ///< The run's; for a bare table, that of `Settings`.
  std::optional<std::uint64_t> max_steps = {};  ///< The run's, or the default for the table's size.
  std::uint64_t episodes = 1000;
  std::uint64_t steps = 0;
  const StopFlag* stop = nullptr;  ///< Once set, `Interrupted` is thrown.
};

/// For a policy that took this many steps to learn: a small share of that work, or `episodes`.
RolloutPlan rollouts_for(const Settings& resolved_settings, std::uint64_t steps_trained,
                         std::optional<std::uint64_t> episodes);

/// A policy's sampled figures, each with its 95% interval. All stop at the step limit.
struct Rollouts {
  Estimate value;  ///< The discounted return.
  Estimate episode_return;
  Estimate success;  ///< Unknown if no episode reached a goal: the world may name none.
  Estimate length;
  std::uint64_t episodes = 0;
  /// If every episode was cut off in a state that it had been in before, the last one's cycle.
  std::vector<State> loop = {};
};

/// A simulator with its type erased.
struct RolloutWorld {
  std::function<State()> reset;
  std::function<Transition(Action)> step;
  std::function<ActionMask(State)> mask;  ///< Valid until the next call.
  bool grows = false;  ///< If so, a state that the table lacks gets the first allowed action.
};

template <Simulator S>
RolloutWorld erased(S& simulator) {
  return {[&] { return State(simulator.reset()); },
          [&](Action action) { return Transition(simulator.step(action)); },
          [&, kept = std::vector<std::uint8_t>()](State state) mutable {
            const auto& mask = mask_of(simulator, state);
            kept.assign(std::begin(mask), std::end(mask));
            return ActionMask(kept);
          },
          grows(simulator)};
}

/// Judges a table's greedy policy where there is no model to judge by. Throws `InputError` if the
/// plan is out of range.
Rollouts roll_out(const Table& table, const RolloutWorld& world, const RolloutPlan& plan);

template <Simulator S>
Rollouts roll_out(const Table& table, S& simulator, const RolloutPlan& plan = {}) {
  return roll_out(table, erased(simulator), plan);
}

template <Simulator S>
Rollouts roll_out(const Run& run, S& simulator, RolloutPlan plan = {}) {
  if (!plan.gamma) plan.gamma = run.settings.gamma;
  if (!plan.max_steps) plan.max_steps = run.settings.max_steps;
  return roll_out(run.state.table, simulator, plan);
}

}  // namespace qtab
