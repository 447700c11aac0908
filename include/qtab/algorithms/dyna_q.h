#pragma once

#include "qtab/algorithms/detail/learned_model.h"
#include "qtab/algorithms/q_learning.h"

namespace qtab {

/// Q-learning that also replays remembered steps, drawn at random (Sutton, 1990).
struct DynaQ {
  static constexpr Traits kTraits{
      .name = "dyna-q", .replays = true, .parameters = {kPlanningSteps}};
  using Rule = QLearning;
  using Memory = LearnedModel;

  QTAB_INLINE static void learn(auto& learner, const auto& t) {
    learner.apply_rule(t);
    learner.memory.remember(LearnedModel::Record::of(t));
    const std::span records = learner.memory.records();
    for (auto left = static_cast<std::uint32_t>(setting<kPlanningSteps>(t)); left > 0; --left) {
      const auto& record = records[below(learner.draw(), std::uint64_t{records.size()})];
      learner.apply(learner.replay(record.step()));
    }
  }
};

}  // namespace qtab
