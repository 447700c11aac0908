#pragma once

#include "qtab/algorithms/detail/eligibility_traces.h"
#include "qtab/algorithms/q_learning.h"

namespace qtab {

/// Watkins's Q(λ): Q-learning whose error also corrects the pairs before the step, back to the last
/// choice that was not greedy (Sutton and Barto, section 12.10).
struct QLambda {
  static constexpr Traits kTraits{
      .name = "q-lambda", .changes_many_values = true, .parameters = {kLambda, kTraceCutoff}};
  using Rule = QLearning;
  using Memory = EpisodeMemory<EligibilityTrace>;

  QTAB_INLINE static void learn(auto& learner, const auto& t) {
    // What follows a choice that is not greedy says nothing about the greedy policy before it.
    if (!learner.was_greedy(t)) learner.memory.forget_episode();
    learn_with_traces(learner, t);
  }
};

}  // namespace qtab
