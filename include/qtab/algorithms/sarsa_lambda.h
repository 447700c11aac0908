#pragma once

#include "qtab/algorithms/detail/eligibility_traces.h"
#include "qtab/algorithms/sarsa.h"

namespace qtab {

/// SARSA whose error also corrects the pairs before the step (Sutton and Barto, section 12.7).
struct SarsaLambda {
  static constexpr Traits kTraits{
      .name = "sarsa-lambda", .changes_many_values = true, .parameters = {kLambda, kTraceCutoff}};
  using Rule = Sarsa;
  using Memory = EpisodeMemory<EligibilityTrace>;

  QTAB_INLINE static void learn(auto& learner, const auto& t) { learn_with_traces(learner, t); }
};

}  // namespace qtab
