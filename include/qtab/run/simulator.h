#pragma once

#include "qtab/backends/detail/loop.h"
#include "qtab/run/simulator_concept.h"
#include "qtab/run/train.h"

namespace qtab {

template <Simulator S>
struct SimulatedWorld {
  S& simulator;
  RunState& run;
  std::size_t states = run.table.states();

  // Every algorithm has a loop of its own, and a compiler would not inline a simulator so many
  // times.
  template <class Learner>
  [[gnu::flatten]] QTAB_INLINE Transition step(Learner& /*learner*/, State /*state*/,
                                               Action action) {
    Transition transition = simulator.step(action);
    check_transition(transition, states);
    transition.goal &= transition.terminated;
    if (!transition.terminated) take_mask(transition.next);
    return transition;
  }

  QTAB_INLINE State reset() {
    const State start = simulator.reset();
    check_transition({start}, states);
    take_mask(start);
    return start;
  }

  QTAB_INLINE void take_mask(State state) {
    const auto& mask = mask_of(simulator, state);
    if (!mask.empty()) restrict_actions(run, state, mask);
  }
};

/// Begins a new episode, and gives what takes the run's steps from there.
template <Simulator S>
Stepper begin_episode(RunState& run, Algorithm algorithm, S& simulator) {
  SimulatedWorld<S> world{simulator, run};
  abandon_episode(run, algorithm);
  run.progress.state = world.reset();
  return [world](RunState& state, const StepRequest& request) {
    advance_in<false>(state, world, request);
  };
}

/// Trains a run in a simulator, from a new episode, until its budget is spent. If the simulator
/// throws, the run keeps what it has learned.
template <Simulator S>
Training train(Run& run, S& simulator, const TrainOptions& options = {}) {
  run.world = nullptr;  // It can no longer be replayed there.
  try {
    return train_with(run, begin_episode(run.state, run.settings.algorithm, simulator), options);
  } catch (...) {
    run.history.record(run.state.progress);
    throw;
  }
}

}  // namespace qtab
