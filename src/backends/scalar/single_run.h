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

  SingleRun(RunState& state, Prepare prepare, std::optional<StateAction> watched = {})
      : state_(state), prepare_(std::move(prepare)), watched_(watched) {}

  void start(std::size_t /*slot*/, const Settings& settings) override {
    settings_ = settings;
    stepper_ = prepare_(state_, settings_);
    slice_steps_ = 16;
    slice_end_ = state_.progress.totals.steps + slice_steps_;
    slice_watch_ = {};
  }
  void remove(std::size_t /*slot*/) override {}
  void set_pause(std::size_t /*slot*/, Pause pause) override { pause_ = pause; }
  std::span<const std::size_t> advance() override {
    static constexpr std::size_t kOnlySlot[] = {0};
    const Pause pause{pause_.episodes, std::min(pause_.steps, slice_end_)};
    stepper_(state_, {settings_, pause, watched_, observer});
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
  void greedy_policy(std::size_t /*slot*/, std::span<Action> policy) const override {
    const Table& table = state_.table;
    qtab::greedy_policy(table.values().data(), table.actions(), table.actions(), policy);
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
