#pragma once

#include <algorithm>

#include "qtab/diagnose/diagnosis.h"

namespace qtab {

/// A state where the greedy action is not the best.
struct Mistake {
  State state;
  Action better;
  double tries;   ///< Of the better action.
  double visits;  ///< To the state.
};

/// What the table and the visits say about the states that an episode can reach.
struct Evidence {
  std::size_t pairs = 0;
  std::size_t untried = 0;
  std::size_t underrated = 0;  ///< Pairs that began below their true value.
  std::size_t inflated = 0;    ///< Pairs still above every true value.
  bool table_unchanged = true;
  std::optional<Mistake> costliest;  ///< The one that loses most, weighed by visits.
};

inline Evidence gather_evidence(const Run& run, const Evaluation& evaluation) {
  const Model& model = run.world->model;
  const std::vector<double>& exact = evaluation.solution.q;
  const double highest = exact.empty() ? kUnknown : *std::max_element(exact.begin(), exact.end());
  const std::vector<bool> reachable = reachable_states(model);
  Evidence evidence;
  double costliest = 0;
  for (State state = 0; state < model.states(); ++state) {
    if (!reachable[state]) continue;
    double visits = 0;
    for (auto pair = model.pair(state, 0); pair < model.pair(state + 1, 0); ++pair) {
      if (model.outcomes(pair).empty()) continue;
      ++evidence.pairs;
      visits += run.state.visits[pair];
      evidence.untried += run.state.visits[pair] == 0 ? 1 : 0;
      evidence.underrated += !exact.empty() && run.settings.q_init < exact[pair] ? 1 : 0;
      evidence.inflated += run.q()[pair] > highest ? 1 : 0;
      evidence.table_unchanged &= run.q()[pair] == run.settings.q_init;
    }
    if (exact.empty() || evaluation.best[model.pair(state, evaluation.policy[state])]) continue;
    const Action better = evaluation.solution.policy[state];
    const double loss =
        exact[model.pair(state, better)] - exact[model.pair(state, evaluation.policy[state])];
    if (loss * (visits + 1) > costliest) {
      costliest = loss * (visits + 1);
      evidence.costliest = {state, better, run.state.visits[model.pair(state, better)], visits};
    }
  }
  return evidence;
}

}  // namespace qtab
