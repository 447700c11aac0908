#pragma once

#include <algorithm>

#include "qtab/diagnose/diagnosis.h"
#include "qtab/run/rollouts.h"

namespace qtab {

/// What a simulator's steps have shown of its rewards: without a model, all that is known of them.
struct Sightings {
  double lowest = kMaxMagnitude;
  double highest = -kMaxMagnitude;
  std::optional<double> best_ending = {};  ///< The most that a terminated step paid.

  void note(const Transition& step) {
    lowest = std::min(lowest, step.reward);
    highest = std::max(highest, step.reward);
    if (step.terminated) best_ending = std::max(best_ending.value_or(step.reward), step.reward);
  }
};

/// Why a run in a simulator fell short, where that is plain without a model. `rollouts` may be
/// empty.
std::vector<Warning> diagnose_stepped(const Run& run, const Sightings& seen,
                                      const Rollouts& rollouts);

/// The same for a table from anywhere. If its policy loops, random moves look for a better ending.
std::vector<Warning> diagnose_stepped(const Table& table, const RolloutWorld& world,
                                      const Settings& resolved_settings, const Rollouts& rollouts);

}  // namespace qtab
