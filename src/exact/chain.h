#pragma once

#include <span>
#include <vector>

#include "exact/meter.h"
#include "qtab/model/model.h"

namespace qtab::exact {

/// A state's number within a chain.
using Node = std::uint32_t;
inline constexpr Node kNoNode = ~Node{0};

/// Weighted edges, node after node.
struct Graph {
  std::vector<std::uint32_t> offsets{0};
  std::vector<Node> next;
  std::vector<double> weight;

  Node size() const { return offsets.size() - 1; }
  std::span<const Node> successors(Node node) const {
    return {next.data() + offsets[node], next.data() + offsets[node + 1]};
  }
  /// The weighted sum of the successors' values.
  double expected(Node node, std::span<const double> values) const {
    double sum = 0;
    for (auto edge = offsets[node]; edge < offsets[node + 1]; ++edge) {
      sum += weight[edge] * values[next[edge]];
    }
    return sum;
  }

  /// For a loop that is at `nodes[index]`, where those lie too far apart for the processor to
  /// guess.
  [[gnu::always_inline]] void prefetch(std::span<const Node> nodes, std::size_t index) const {
    constexpr std::size_t kAhead = 12;
    if (index + kAhead >= nodes.size()) return;
    const auto first = offsets[nodes[index + kAhead]];
    __builtin_prefetch(next.data() + first);
    __builtin_prefetch(weight.data() + first);
    __builtin_prefetch(weight.data() + offsets[nodes[index + kAhead] + 1]);
  }

  void add_edge(Node to, double edge_weight) {
    next.push_back(to);
    weight.push_back(edge_weight);
  }
  void close_node() { offsets.push_back(next.size()); }
  void clear() {
    offsets.resize(1);
    next.clear();
    weight.clear();
  }
};

/// An action for each state, or a probability for each pair, or with neither the policy that picks
/// uniformly among the allowed actions.
struct AnyPolicy {
  std::span<const Action> actions = {};
  std::span<const double> probabilities = {};
};

/// Calls `visit(pair, chance)` for each action that the policy may take in a state.
void for_each_choice(const Model& model, const AnyPolicy& policy, State state, auto visit) {
  const std::size_t first = model.pair(state, 0);
  if (!policy.actions.empty()) {
    if (policy.actions[state] != kNoAction) visit(first + policy.actions[state], 1.0);
    return;
  }
  const auto weight_of = [&](std::size_t pair) {
    if (model.outcomes(pair).empty()) return 0.0;
    return policy.probabilities.empty() ? 1 : policy.probabilities[pair];
  };
  double total = 0;
  for (std::size_t pair = first; pair < first + model.actions(); ++pair) total += weight_of(pair);
  for (std::size_t pair = first; pair < first + model.actions(); ++pair) {
    if (weight_of(pair) > 0) visit(pair, weight_of(pair) / total);
  }
}

/// The Markov chain that a policy makes of a model. Edges are the steps that continue an episode.
class Chain : public Graph {
 public:
  explicit Chain(const Model& model) : model_(model) {}

  /// Covers the states that the policy reaches, breadth first; node i is the model's start i.
  void follow_from_starts(const AnyPolicy& policy, Meter& meter);
  /// Covers every state; node i is state i. A state with no action just ends.
  void follow_everywhere(const AnyPolicy& policy, Meter& meter);

  std::vector<State> states;   ///< Each node's state, after `follow_from_starts`.
  std::vector<double> reward;  ///< Expected on a node's step.
  std::vector<double> ending;  ///< The chance that the step ends the episode.
  std::vector<double> goal;    ///< The chance that it does so at a goal.

 private:
  void reset();
  /// `weight_of(i)` is the chance of the action that outcome i belongs to, up to a common factor.
  template <class WeightOf, class NodeOf>
  void add_node(std::span<const Outcome> outcomes, WeightOf weight_of, NodeOf node_of);
  void weigh_outcomes(State state, std::span<const double> probabilities);

  const Model& model_;
  std::vector<Node> node_of_;
  std::vector<std::uint32_t> last_edge_to_;
  std::vector<double> outcome_weights_;
};

[[noreturn]] void refuse_action(State state, Action action);

/// The outcomes of the policy's action. Throws `InputError` unless it is allowed.
inline std::span<const Outcome> chosen_outcomes(const Model& model, std::span<const Action> policy,
                                                State state) {
  const Action action = state < policy.size() ? policy[state] : kNoAction;
  if (static_cast<std::size_t>(action) >= model.actions() || !model.allowed(state, action)) {
    refuse_action(state, action);
  }
  return model.outcomes(state, action);
}

/// The outcomes of all of a state's actions.
inline std::span<const Outcome> all_outcomes(const Model& model, State state) {
  const auto first = model.offsets()[model.pair(state, 0)];
  return model.outcomes().subspan(first, model.offsets()[model.pair(state + 1, 0)] - first);
}

}  // namespace qtab::exact
