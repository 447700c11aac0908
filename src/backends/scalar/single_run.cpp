#include "backends/scalar/single_run.h"

#include <algorithm>

namespace qtab {

void SingleRun::start(std::size_t /*slot*/, const Settings& settings) {
  settings_ = settings;
  stepper_ = prepare_(state_, settings_);
  slice_steps_ = 16;
  slice_end_ = state_.progress.totals.steps + slice_steps_;
  slice_watch_ = {};
}

std::span<const std::size_t> SingleRun::advance() {
  static constexpr std::size_t kOnlySlot[] = {0};
  const Pause pause{pause_.episodes, std::min(pause_.steps, slice_end_)};
  stepper_(state_, {settings_, pause, watched_, observer});
  if (state_.progress.totals.steps >= slice_end_) {
    const double seconds = slice_watch_.seconds();
    if (seconds < 0.002) slice_steps_ *= 4;
    if (seconds > 0.05) slice_steps_ = std::max<std::uint64_t>(slice_steps_ / 4, 1);
    slice_end_ = state_.progress.totals.steps + slice_steps_;
    slice_watch_ = {};
  }
  return kOnlySlot;
}

void SingleRun::greedy_policy(std::size_t /*slot*/, std::span<Action> policy) const {
  const Table& table = state_.table;
  qtab::greedy_policy(table.values().data(), table.actions(), table.actions(), policy);
}

}  // namespace qtab
