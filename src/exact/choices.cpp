#include "exact/choices.h"

#include "model/huge_pages.h"

namespace qtab::exact {

Choices::Choices(const Model& model, const AnyPolicy* policy, Meter& meter)
    : per_state(policy == nullptr ? model.actions() : 1) {
  // Memory that is reserved but never touched costs nothing.
  reserve_huge(next, model.outcomes().size());
  reserve_huge(weight, model.outcomes().size());
  reserve_huge(offsets, model.states() * per_state + 1);
  reserve_huge(reward, model.states() * per_state);
  double mean_reward = 0;
  const auto add = [&](std::size_t pair, double chance) {
    double sum = 0;
    for (const Outcome outcome : model.outcomes(pair)) {
      const Effect& effect = model.effect(outcome);
      sum += effect.probability * effect.reward;
      if (!effect.terminated) add_edge(outcome.next, chance * effect.probability);
    }
    mean_reward += chance * sum;
  };
  for (State state = 0; state < model.states(); ++state) {
    const std::size_t before = next.size();
    const bool idle = all_outcomes(model, state).empty();
    has_idle_states |= idle;
    for (std::size_t choice = 0; choice < per_state; ++choice) {
      const std::size_t pair = model.pair(state, 0) + choice;
      mean_reward = 0;
      if (policy != nullptr) {
        for_each_choice(model, *policy, state, add);
      } else if (!model.outcomes(pair).empty()) {
        add(pair, 1);
      } else if (!idle || choice > 0) {
        mean_reward = kForbidden;
      }
      close_node();
      reward.push_back(mean_reward);
    }
    meter.spend(static_cast<double>(next.size() - before));
  }
}

}  // namespace qtab::exact
