#pragma once

// A run's settings in the form that a step loop reads.

#include "qtab/learn/settings.h"
#include "qtab/model/model.h"

namespace qtab {

struct CompiledRule;

struct StateAction {
  State state = 0;
  Action action = 0;

  bool operator==(const StateAction&) const = default;
};

/// The settings that decide which code a step runs. Runs with equal flags can share a vector.
struct LoopFlags {
  Algorithm algorithm;
  Exploration exploration;
  bool random_ties;
  bool alpha_by_visits;
  bool alpha_has_power;
  bool alpha_decays;
  bool epsilon_per_step;
  bool watching;  ///< Whether choices of `watched` are counted.
  StateAction watched;
  const CompiledRule* rule;  ///< If the algorithm is a user's rule.
  bool picks_next_action;    ///< Whether that uses the next action.
  const double* regrets;     ///< What each pair loses beside the best action, if that is counted.

  bool operator==(const LoopFlags&) const = default;
};

/// The flags with the rarer choices set to the usual ones.
constexpr LoopFlags on_fast_path(LoopFlags flags) {
  flags.exploration = Exploration::kEpsilonGreedy;
  flags.alpha_has_power = flags.epsilon_per_step = flags.watching = false;
  return flags;
}

/// The settings that are numbers in a step, and may differ from lane to lane.
template <class L>
struct Hyperparameters {
  using Real = typename L::Real;
  Real gamma;
  Real alpha_visits;
  Real alpha_power;
  Real alpha_decay;
  Real alpha_min;
  Real epsilon_decay;
  Real epsilon_drop;
  Real epsilon_min;
  Real temperature;
  Real ucb_c;
  typename L::Word max_steps;
  typename L::Word seed;            ///< For naming the run in an error.
  Real parameters[kMaxParameters];  ///< The algorithm's own, in the order of its traits.
};

}  // namespace qtab
