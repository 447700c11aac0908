#pragma once

#include "qtab/algorithms/detail/counted_model.h"

namespace qtab {

/// Each episode, plans in the world as it was counted, with a bonus that falls with a move's tries
/// (Azar, Osband and Munos, 2017). The bonus has the theory's two terms, without their constants.
struct Ucbvi : EpisodePlanning<Ucbvi> {
  static constexpr Traits kTraits{.name = "ucbvi", .plans = true, .parameters = {kRewardScale}};

  static void plan(auto& learner, CountedModel::Outlook outlook) {
    const double scale = outlook.reward_scale;
    const double most = scale / larger(1 / static_cast<double>(outlook.steps), 1 - outlook.gamma);
    outlook.ceiling = most;
    learner.memory.plan(
        learner.table(), outlook, [&](const auto& move, CountedModel::Guess& guess) {
          const double tries = move.tries;
          guess.reward =
              tries == 0 ? most : move.mean_reward + scale / square_root(tries) + most / tries;
          guess.arrivals = move.arrivals;
          for (auto& arrival : guess.arrivals) arrival.weight /= tries;
        });
  }
};

}  // namespace qtab
