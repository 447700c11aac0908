#pragma once

#include "qtab/algorithms/detail/n_step_returns.h"
#include "qtab/algorithms/sarsa.h"

namespace qtab {

/// Every-visit Monte Carlo control: each pair moves towards the whole return that followed it
/// (Sutton and Barto, section 5.4). An episode that is cut off ends its return as SARSA would.
struct MonteCarlo {
  static constexpr Traits kTraits{.name = "monte-carlo", .keeps_episode = true};
  using Rule = Sarsa;
  using Memory = EpisodeMemory<PendingStep>;

  QTAB_INLINE static void learn(auto& learner, const auto& t) {
    learn_from_returns(learner, t, kWholeEpisode);
  }
};

}  // namespace qtab
