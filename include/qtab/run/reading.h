#pragma once

#include "qtab/exact/evaluation.h"
#include "qtab/learn/detail/progress.h"

namespace qtab {

/// Means over finished episodes, undiscounted. NaN where there are none, or no goals.
struct EpisodeMeans {
  double mean_return;
  double success;
  double mean_length;
};

/// What was measured of a run at a pause. `qtab/run/figures.h` takes every figure from this.
struct Reading {
  RunTotals so_far = {};
  /// The part that training figures cover: the window, or all since the checkpoint before.
  RunTotals recent = {};
  bool names_goals = false;
  Score greedy = {};  ///< Exact in a model, else the means of rollouts.
  Optimum optimal = {};

  EpisodeMeans training() const {
    if (recent.episodes == 0) return {kUnknown, kUnknown, kUnknown};
    const auto episodes = static_cast<double>(recent.episodes);
    return {recent.total_return / episodes, names_goals ? recent.successes / episodes : kUnknown,
            recent.finished_steps / episodes};
  }
};

/// A reading whose training figures cover what happened from one set of totals to a later one.
inline Reading reading_between(const RunTotals& from, const RunTotals& to, bool names_goals) {
  Reading reading{to, to, names_goals};
  RunTotals::fields([](auto, auto& total, auto earlier) { total -= earlier; }, reading.recent,
                    from);
  return reading;
}

/// The same run, with its greedy policy's exact figures.
inline Reading judged(Reading reading, const Evaluation& evaluation) {
  reading.greedy = evaluation.score;
  reading.optimal = evaluation.optimal;
  return reading;
}

}  // namespace qtab
