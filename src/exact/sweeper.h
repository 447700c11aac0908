#pragma once

#include "exact/backup.h"

namespace qtab::exact {

/// Value iteration in place, outwards from the goals, of only the states whose successors changed.
/// It carries news across a large world in one pass, where policy iteration moves it one step.
class Sweeper {
 public:
  /// Between two evaluations of a policy.
  static constexpr double kPassesPerRound = 16;

  Sweeper(const Model& model, double gamma, Meter& meter);

  /// Heads for a goal, or failing that any end, from every state that has a way to one.
  std::vector<Action> heading_policy() const;

  /// Raises values that no backup would lower, and notes the actions that raise them. States of
  /// value −∞ are left alone. Stops at rest, or after `passes` passes' worth of updates.
  void raise(std::span<double> values, std::span<Action> policy, double passes);

  /// Whether values at rest are accurate enough to need no exact evaluation.
  static bool rest_is_exact(double gamma) { return gamma <= 0.995; }

 private:
  void find_predecessors();
  template <class Attracts>
  void spread_from(Attracts attracts);
  bool update(State state, std::span<double> values, std::span<Action> policy);
  void mark_predecessors(State state);
  std::size_t pass(std::size_t end, std::span<double> values, std::span<Action> policy);
  void evaluate_partially(std::span<double> values, std::span<const Action> policy);

  const Model& model_;
  double gamma_;
  Meter& meter_;
  double tolerance_;
  double noise_ = kNegligible;
  double highest_ = 0;
  std::vector<std::uint32_t> offsets_;
  std::vector<std::uint32_t> predecessors_;  // states at first, and then their ranks
  std::vector<State> order_;
  std::vector<std::uint32_t> rank_;
  std::vector<std::uint8_t> stale_;  // by rank
  std::vector<State> risen_;
  Graph held_;  // from an index into `risen_` to states
  std::vector<double> held_reward_;
};

/// Whether a few steps lead to most states, so that news spreads fast without a `Sweeper`.
bool is_shallow(const Model& model, Meter& meter);

}  // namespace qtab::exact
