#include "exact/chain.h"

#include <fmt/format.h>

#include <cmath>

namespace qtab::exact {
namespace {

constexpr auto kEvenly = [](std::size_t /*outcome*/) { return 1.0; };

}  // namespace

void refuse_action(State state, Action action) {
  throw InputError("state " + std::to_string(state) + ": the policy's action " +
                   std::to_string(action) + " is not allowed");
}

void Chain::reset() {
  clear();
  reward.clear();
  ending.clear();
  goal.clear();
  last_edge_to_.resize(model_.states());
}

void Chain::weigh_outcomes(State state, std::span<const double> probabilities) {
  constexpr double kSlack = 1e-6;  // Enough for chances that were held in 32 bits.
  outcome_weights_.clear();
  double total = 0;
  for (Action action = 0; action < static_cast<Action>(model_.actions()); ++action) {
    const double chance = probabilities[model_.pair(state, action)];
    if (!(chance >= 0)) {
      throw InputError(
          fmt::format("state {}, action {}: {} is not a probability", state, action, chance));
    }
    if (chance > 0 && !model_.allowed(state, action)) refuse_action(state, action);
    outcome_weights_.insert(outcome_weights_.end(), model_.outcomes(state, action).size(), chance);
    total += chance;
  }
  if (std::abs(total - 1) > kSlack) {
    throw InputError(
        fmt::format("state {}: the policy's probabilities sum to {}, not 1", state, total));
  }
}

template <class WeightOf, class NodeOf>
void Chain::add_node(std::span<const Outcome> outcomes, WeightOf weight_of, NodeOf node_of) {
  // Dividing by the total shares out several actions, and mends a sum that is 1 only roughly.
  double total = 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    total += weight_of(i) * model_.effect(outcomes[i]).probability;
  }
  const double share = outcomes.empty() ? 0 : 1 / total;
  double mean_reward = 0;
  double ends = outcomes.empty() ? 1 : 0;
  double succeeds = 0;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (weight_of(i) == 0) continue;
    const Effect& effect = model_.effect(outcomes[i]);
    const double probability = share * weight_of(i) * effect.probability;
    mean_reward += probability * effect.reward;
    if (effect.terminated) {
      ends += probability;
      if (effect.goal) succeeds += probability;
      continue;
    }
    const Node to = node_of(outcomes[i].next);
    // Repeated successors share an edge. The hint may be stale, so it is checked.
    std::uint32_t& edge = last_edge_to_[to];
    if (edge >= offsets.back() && edge < next.size() && next[edge] == to) {
      weight[edge] += probability;
    } else {
      edge = next.size();
      add_edge(to, probability);
    }
  }
  close_node();
  reward.push_back(mean_reward);
  ending.push_back(ends);
  goal.push_back(succeeds);
}

void Chain::follow_from_starts(const AnyPolicy& policy, Meter& meter) {
  reset();
  node_of_.resize(model_.states(), kNoNode);
  for (const State state : states) node_of_[state] = kNoNode;
  states.clear();
  const auto reach = [&](State state) {
    if (node_of_[state] == kNoNode) {
      states.push_back(state);
      node_of_[state] = states.size() - 1;
    }
    return node_of_[state];
  };
  for (const Start& start : model_.starts()) reach(start.state);
  while (size() < states.size()) {
    const State state = states[size()];
    const auto outcomes = policy.actions.empty() ? all_outcomes(model_, state)
                                                 : chosen_outcomes(model_, policy.actions, state);
    meter.poll();
    if (policy.probabilities.empty()) {
      add_node(outcomes, kEvenly, reach);
    } else {
      weigh_outcomes(state, policy.probabilities);
      add_node(
          outcomes, [&](std::size_t i) { return outcome_weights_[i]; }, reach);
    }
  }
}

void Chain::follow_everywhere(const AnyPolicy& policy, Meter& meter) {
  reset();
  const auto itself = [](State to) { return to; };
  for (State state = 0; state < model_.states(); ++state) {
    std::span<const Outcome> outcomes;
    if (policy.actions.empty()) {
      outcomes = all_outcomes(model_, state);
    } else if (policy.actions[state] != kNoAction) {
      outcomes = model_.outcomes(state, policy.actions[state]);
    }
    meter.spend(outcomes.size());
    if (policy.probabilities.empty() || outcomes.empty()) {
      add_node(outcomes, kEvenly, itself);
    } else {
      weigh_outcomes(state, policy.probabilities);
      add_node(
          outcomes, [&](std::size_t i) { return outcome_weights_[i]; }, itself);
    }
  }
}

}  // namespace qtab::exact
