#pragma once

#include "qtab/backends/detail/loop.h"
#include "qtab/run/survey.h"
#include "qtab/run/train.h"

namespace qtab {

/// A world that is stepped and not tabulated. It may also have `mask(State)` or `mask()`, which
/// gives one flag an action for the state that it is in, or none if all are allowed.
///
/// One whose `grows()` is true numbers its states as it meets them, and the table grows to match.
template <class S>
concept Simulator = requires(S& simulator, Action action) {
  { simulator.reset() } -> std::convertible_to<State>;
  { simulator.step(action) } -> std::convertible_to<Transition>;
};

using ActionMask = std::span<const std::uint8_t>;

/// Whether it has a member named `mask`, even a private or an overloaded one.
template <class S>
constexpr bool names_a_mask() {
  if constexpr (std::is_class_v<S> && !std::is_final_v<S>) {
    struct Rival {
      int mask;
    };
    // The name is ambiguous here just if both bases have it.
    struct Both : S, Rival {};
    return !requires { &Both::mask; };
  } else {
    return requires { &S::mask; };
  }
}

template <Simulator S>
QTAB_INLINE decltype(auto) mask_of([[maybe_unused]] S& simulator, [[maybe_unused]] State state) {
  if constexpr (requires { ActionMask(simulator.mask(state)); }) {
    return simulator.mask(state);
  } else if constexpr (requires { ActionMask(simulator.mask()); }) {
    return simulator.mask();
  } else {
    static_assert(!names_a_mask<S>(),
                  "a simulator's mask must be a public function, mask() or mask(qtab::State), that "
                  "gives one std::uint8_t an action, in an array, a vector or a span");
    return ActionMask();
  }
}

[[noreturn]] void refuse_transition(const Transition& transition, std::size_t states);

QTAB_INLINE void check_transition(const Transition& transition, std::size_t states) {
  if (transition.next >= states || !(std::abs(transition.reward) <= kMaxMagnitude)) [[unlikely]] {
    refuse_transition(transition, states);
  }
}

template <Simulator S>
bool grows([[maybe_unused]] const S& simulator) {
  if constexpr (requires { simulator.grows(); }) return simulator.grows();
  return false;
}

template <Simulator S>
struct SimulatedWorld {
  S& simulator;
  RunState& run;
  Algorithm algorithm;
  double first_value;  ///< Of a new state, unless a survey has chosen one.
  std::size_t states = run.table.states();

  // Every algorithm has a loop of its own, and a compiler would not inline a simulator so many
  // times.
  [[gnu::flatten]] QTAB_INLINE Transition step(auto& /*learner*/, State /*state*/, Action action) {
    Transition transition = simulator.step(action);
    admit(transition);
    transition.goal &= transition.terminated;
    if (!transition.terminated) take_mask(transition.next);
    return transition;
  }

  QTAB_INLINE State reset() {
    const State start = simulator.reset();
    admit({start});
    take_mask(start);
    return start;
  }

  QTAB_INLINE void admit(const Transition& transition) {
    if constexpr (requires { simulator.grows(); }) {
      if (transition.next == run.table.states() && simulator.grows()) [[unlikely]] {
        add_state(run, algorithm, run.survey ? run.survey->q_init : first_value);
      }
      states = run.table.states();
    }
    check_transition(transition, states);
  }

  QTAB_INLINE void take_mask(State state) {
    const auto& mask = mask_of(simulator, state);
    if (!mask.empty()) restrict_actions(run, state, mask);
  }
};

/// Begins a new episode, and gives what takes the run's steps from there.
template <Simulator S>
Stepper begin_episode(RunState& run, const Settings& settings, S& simulator) {
  const double untouched = run.progress.totals.steps == 0 ? run.table.best(0).value : 0;
  SimulatedWorld<S> world{simulator, run, settings.algorithm, settings.q_init.value_or(untouched)};
  abandon_episode(run, settings.algorithm);
  run.progress.state = world.reset();
  Stepper learn = [world](RunState& state, const StepRequest& request) {
    advance_in<false>(state, world, request);
  };
  if (!needs_survey(run, settings)) return learn;
  return after_survey(
      run, settings, [world](Action action) mutable { return world.step(world, 0, action); },
      [world]() mutable { return world.reset(); }, std::move(learn));
}

/// Trains a run in a simulator, from a new episode, until its budget is spent. If the simulator
/// throws, the run keeps what it has learned.
template <Simulator S>
Training train(Run& run, S& simulator, const TrainOptions& options = {}) {
  run.world = nullptr;  // It can no longer be replayed there.
  try {
    return train_with(run, begin_episode(run.state, run.settings, simulator), options);
  } catch (...) {
    run.history.record(run.state.progress);
    throw;
  }
}

}  // namespace qtab
