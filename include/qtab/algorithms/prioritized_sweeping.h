#pragma once

#include "qtab/algorithms/detail/learned_model.h"
#include "qtab/algorithms/q_learning.h"

namespace qtab {

/// Q-learning that replays the remembered steps with the largest errors, working backwards from
/// each value that changes (Moore and Atkeson, 1993; Peng and Williams, 1993).
struct PrioritizedSweeping {
  static constexpr Parameter kThreshold{"priority_threshold", &Settings::priority_threshold, 0,
                                        kMaxMagnitude,
                                        "Only a larger error queues a step for replay"};
  static constexpr Traits kTraits{
      .name = "prioritized-sweeping", .replays = true, .parameters = {kPlanningSteps, kThreshold}};
  using Rule = QLearning;
  using Memory = LearnedModel;

  QTAB_INLINE static void learn(auto& learner, const auto& t) {
    LearnedModel& model = learner.memory;
    learner.apply_rule(t);
    model.remember_with_links(LearnedModel::Record::of(t));
    State changed = t.state;
    for (auto left = static_cast<std::uint32_t>(setting<kPlanningSteps>(t));; --left) {
      queue_predecessors(learner, changed, setting<kThreshold>(t));
      if (left == 0) return;
      const std::uint32_t slot = model.dequeue();
      if (slot == LearnedModel::kNone) return;
      learner.apply(learner.replay(model.records()[slot].step()));
      changed = model.records()[slot].state;
    }
  }

 private:
  QTAB_INLINE static void queue_predecessors(auto& learner, State state, double threshold) {
    LearnedModel& model = learner.memory;
    for (auto slot = model.first_leading_to(state); slot != LearnedModel::kNone;
         slot = model.next_leading_there(slot)) {
      const LearnedModel::Record& record = model.records()[slot];
      const double error = std::abs(learner.replay(record.step()).target -
                                    learner.value(record.state, record.action));
      if (error > larger(threshold, record.priority)) model.enqueue(slot, error);
    }
  }
};

}  // namespace qtab
