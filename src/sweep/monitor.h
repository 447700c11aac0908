#pragma once

#include "qtab/sweep/plan.h"
#include "run/driver.h"
#include "sweep/sweep_world.h"

namespace qtab {

/// Measures one run of a sweep, at its checkpoints and at its end, in any back end.
class SweepMonitor : public Monitor {
 public:
  using Finish = std::function<void(const Backend&, std::size_t slot, SweepMonitor&)>;

  SweepMonitor(const SweepPlan& plan, std::uint64_t turn, SweepWorld& world, const Finish& finish)
      : Monitor(plan.settings_of(plan.run_at(turn)), plan.window),
        result{plan.run_at(turn)},
        turn(turn),
        plan_(&plan),
        world_(&world),
        finish_(&finish),
        checkpoints_(checkpoint_count(plan, settings)) {
    result.curve.reserve(checkpoints_);
  }

  Pause next_pause(const RunTotals& totals) const {
    Pause pause = Monitor::next_pause(totals);
    std::uint64_t& count = settings.episodes ? pause.episodes : pause.steps;
    count = std::min(count, next_checkpoint());
    return pause;
  }

  bool on_pause(const Backend& backend, std::size_t slot, const RunTotals& totals) {
    const bool over = note(totals);
    const bool names_goals = world_->names_goals(totals);
    if (over) {
      result.end = reading(totals, names_goals);
      world_->judge(backend, slot, settings, result);
    }
    if ((settings.episodes ? totals.episodes : totals.steps) == next_checkpoint()) {
      const RunTotals before = result.curve.empty() ? RunTotals() : result.curve.back().so_far;
      Reading& point = result.curve.emplace_back(reading_between(before, totals, names_goals));
      const bool mid_episode = totals.steps > totals.finished_steps;
      point.total_reward = totals.total_return + (mid_episode ? backend.episode_return(slot) : 0);
      world_->measure(backend, slot, settings, point);
    }
    if (over) (*finish_)(backend, slot, *this);
    return over;
  }

  RunResult result;
  std::uint64_t turn;

 private:
  std::uint64_t next_checkpoint() const {
    const std::size_t point = result.curve.size();
    return point < checkpoints_ ? checkpoint_at(*plan_, settings, point) : kNever;
  }

  const SweepPlan* plan_;
  SweepWorld* world_;
  const Finish* finish_;
  std::uint64_t checkpoints_;
};

}  // namespace qtab
