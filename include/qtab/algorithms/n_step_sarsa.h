#pragma once

#include "qtab/algorithms/detail/n_step_returns.h"
#include "qtab/algorithms/sarsa.h"

namespace qtab {

/// Learns towards n real rewards and then the next pair's value (Sutton and Barto, section 7.2).
struct NStepSarsa {
  static constexpr Parameter kSteps{"n_step", &Settings::n_step, 1, 100'000,
                                    "Real rewards in n-step SARSA's target"};
  static constexpr Traits kTraits{.name = "n-step-sarsa", .parameters = {kSteps}};
  using Rule = Sarsa;
  using Memory = EpisodeMemory<PendingStep>;

  QTAB_INLINE static void learn(auto& learner, const auto& t) {
    learn_from_returns(learner, t, static_cast<std::uint32_t>(setting<kSteps>(t)));
  }
};

}  // namespace qtab
