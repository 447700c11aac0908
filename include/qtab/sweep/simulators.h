#pragma once

#include "qtab/run/simulator.h"
#include "qtab/sweep/sweep.h"

namespace qtab {

/// A function from a seed to a simulator.
template <class Make>
concept SimulatorMaker = std::invocable<const Make&, std::uint64_t> &&
    Simulator<std::remove_reference_t<std::invoke_result_t<const Make&, std::uint64_t>>>;

template <SimulatorMaker Make>
SimulatorFactory factory_of(const Outline& world, const Make& make) {
  // In a struct, so that it can be made in place even if it cannot be moved, or is a reference.
  struct Made {
    Made(const Make& make, std::uint64_t seed) : simulator(make(seed)) {}
    std::invoke_result_t<const Make&, std::uint64_t> simulator;
  };
  const auto begin = [&make](RunState& state, const Settings& settings) -> Stepper {
    const auto made = std::make_shared<Made>(make, settings.seed);
    return [made, stepper = begin_episode(state, settings, made->simulator)](
               RunState& run, const StepRequest& request) { stepper(run, request); };
  };
  const auto judge = [&make](const Table& table, std::uint64_t seed, const RolloutPlan& plan) {
    Made made(make, seed);
    return roll_out(table, made.simulator, plan);
  };
  return {world, begin, judge};
}

/// Sweeps a simulator. A run trains in `make(its seed)`, exactly as `train` would, and is judged by
/// rollouts in another that has an unrelated seed. Several threads call `make` at once, and each
/// simulator stays on the thread that made it.
template <SimulatorMaker Make>
Sweep sweep(const Outline& world, const Make& make, const SweepPlan& plan,
            const SweepOptions& options = {}) {
  return sweep(factory_of(world, make), plan, options);
}

}  // namespace qtab
