#include "sweep/sweep_world.h"

namespace qtab {
namespace {

/// Each run steps a simulator of its own, and is judged by rollouts in another.
class SimulatorWorld final : public SweepWorld {
 public:
  SimulatorWorld(const SimulatorFactory& simulators, const SweepPlan& plan, const StopFlag* stop)
      : simulators_(simulators), plan_(plan), stop_(stop) {}

  RunState first_state(const Settings& settings) override {
    return start_run(simulators_.outline, settings).state;
  }

  Stepper stepper(RunState& state, const Settings& settings) override {
    return simulators_.begin(state, settings);
  }

  bool names_goals(const RunTotals& totals) const override { return totals.successes > 0; }

  void judge(const Backend& backend, std::size_t slot, const Settings& settings,
             RunResult& result) override {
    RolloutPlan plan = rollouts_for(settings, backend.totals(slot).steps, plan_.eval_episodes);
    plan.stop = stop_;
    const Rollouts rollouts = simulators_.roll_out(
        backend.extract(slot, settings).table, derived_seed(settings.seed, StreamUse::kPlay), plan);
    result.end.greedy = {rollouts.value.mean, rollouts.episode_return.mean, rollouts.success.mean};
  }

 private:
  const SimulatorFactory& simulators_;
  const SweepPlan& plan_;
  const StopFlag* stop_;
};

}  // namespace

SweepWorlds worlds_in(const SimulatorFactory& simulators, const SweepPlan& plan,
                      const SweepOptions& options) {
  return [&](std::size_t /*world*/) {
    return std::make_unique<SimulatorWorld>(simulators, plan, options.stop);
  };
}

}  // namespace qtab
