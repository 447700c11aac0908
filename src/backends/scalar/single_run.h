#pragma once

#include "backends/backend.h"
#include "model/stopwatch.h"
#include "qtab/backends/run_state.h"

namespace qtab {

/// The back end with one slot. It steps a run in any world that has a `Stepper`.
class SingleRun final : public Backend {
 public:
  /// Puts the state where a run with these settings starts or goes on from.
  using Prepare = std::function<Stepper(RunState&, const Settings&)>;
  /// Gives the table of `LoopFlags::regrets` for a run that has just been prepared.
  using Regrets = std::function<const double*(const Settings&)>;

  SingleRun(RunState& state, Prepare prepare, std::optional<StateAction> watched = {},
            Regrets regrets_for = {})
      : state_(state),
        prepare_(std::move(prepare)),
        watched_(watched),
        regrets_for_(std::move(regrets_for)) {}

  void start(std::size_t /*slot*/, const Settings& settings) override {
    settings_ = settings;
    stepper_ = prepare_(state_, settings_);
    if (regrets_for_) regrets_ = regrets_for_(settings_);
    slice_steps_ = 16;
    slice_end_ = state_.progress.totals.steps + slice_steps_;
    slice_watch_ = {};
  }
  void remove(std::size_t /*slot*/) override {}
  void set_pause(std::size_t /*slot*/, Pause pause) override { pause_ = pause; }
  std::span<const std::size_t> advance() override {
    static constexpr std::size_t kOnlySlot[] = {0};
    const Pause pause{pause_.episodes, std::min(pause_.steps, slice_end_)};
    stepper_(state_, {settings_, pause, watched_, observer, regrets_});
    if (state_.progress.totals.steps >= slice_end_) {
      const double seconds = slice_watch_.seconds();
      if (seconds < 0.002) slice_steps_ = std::min(4 * slice_steps_, longest_slice());
      if (seconds > 0.05) slice_steps_ = std::max<std::uint64_t>(slice_steps_ / 4, 1);
      slice_end_ = state_.progress.totals.steps + slice_steps_;
      slice_watch_ = {};
    }
    return kOnlySlot;
  }

  RunTotals totals(std::size_t /*slot*/) const override { return state_.progress.totals; }
  double episode_return(std::size_t /*slot*/) const override {
    return state_.progress.episode_return;
  }
  Rows values(std::size_t /*slot*/) const override {
    return {state_.table.values().data(), state_.table.actions()};
  }
  RunState extract(std::size_t /*slot*/, const Settings& /*settings*/) const override {
    return state_;
  }

  Observer* observer = nullptr;  ///< Sees each step while it is set.

 private:
  /// Cheap steps can turn dear all at once: when n have been taken, or planning finds a reward.
  std::uint64_t longest_slice() const {
    return (std::uint64_t{1} << 25) /
           std::max<std::uint64_t>({settings_.n_step, settings_.planning_steps, 1});
  }

  RunState& state_;
  Prepare prepare_;
  std::optional<StateAction> watched_;
  Regrets regrets_for_;
  const double* regrets_ = nullptr;
  Settings settings_;
  Stepper stepper_;
  Pause pause_{};
  // A time slice is as many steps as take a few milliseconds, whether one takes nanoseconds or
  // seconds, so that a run can be stopped and show progress.
  std::uint64_t slice_steps_ = 0;
  std::uint64_t slice_end_ = 0;
  Stopwatch slice_watch_;
};

}  // namespace qtab
