#include "diagnose/evidence.h"

#include <algorithm>

namespace qtab {

Evidence gather_evidence(const Run& run, const Evaluation& evaluation) {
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
    evidence.visited_states += visits > 0 ? 1 : 0;
    evidence.tied_states += visits > 0 && run.state.table.best(state).ties > 1 ? 1 : 0;
    if (exact.empty()) continue;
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
