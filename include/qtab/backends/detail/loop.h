#pragma once

#include <algorithm>

#include "qtab/algorithms/registry.h"
#include "qtab/backends/detail/learner.h"
#include "qtab/backends/run_state.h"

namespace qtab {

/// The step loop of a single run. `world` has `step(learner, state, action)` and `reset()`.
template <class A, bool kFast, class World>
[[gnu::noinline]] void take_steps(RunState& run, World world, const StepRequest& request,
                                  const LoopFlags& flags) {
  const Hyperparameters<Scalar> hyper = hyperparameters_of(request.settings, run.survey);
  const Pause pause = request.pause;
  if constexpr (!kFast) run.table.refresh();
  Learner<A, kFast> learner(run, flags, hyper, request.observer);
  const RunTotals& totals = learner.progress.totals;
  while (!pause.reached_by(totals)) {
    const std::uint64_t last_free_step =
        std::min(pause.steps, totals.finished_steps + hyper.max_steps) - 1;
    Choice choice{};
    Step step;
    // Most steps end nothing, and what they run is compiled apart, knowing so.
    while (true) {
      const auto state = static_cast<State>(learner.progress.state);
      choice = learner.act(state);
      step = {world.step(learner, state, choice.action), state, choice.action};
      if (!kFast || step.terminated || step.truncated || totals.steps >= last_free_step) break;
      learner.observe({{step.next, step.reward}, state, choice.action});
    }
    step.truncated |= at_step_limit(hyper, totals);
    const Progress<Scalar> before = learner.progress;
    learner.observe(step);
    if (learner.observed()) {
      request.observer->on_step(step, choice.reason, before.totals.episodes + 1,
                                totals.steps - before.totals.finished_steps, before.epsilon);
    }
    if (step.terminated || step.truncated) learner.progress.state = world.reset();
  }
}

/// Steps a run until the request's pause. `kFixedMasks` promises that `world` never restricts it.
template <bool kFixedMasks, class World>
void advance_in(RunState& run, World world, const StepRequest& request) {
  LoopFlags flags = loop_flags_of(request.settings, request.watched, run.survey);
  flags.regrets = request.regrets;
  const bool fast = flags == on_fast_path(flags) && request.observer == nullptr &&
                    run.table.masked_values().empty();
  with_algorithm(flags.algorithm, [&]<class A>(A) {
    if (fast) return take_steps<A, kFixedMasks>(run, world, request, flags);
    take_steps<A, false>(run, world, request, flags);
  });
}

}  // namespace qtab
