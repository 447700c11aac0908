#include "sweep/exact_tables.h"

#include <cmath>

namespace qtab {

ExactTables::ExactTables(const Model& model, double gamma, const Effort& effort) : model_(model) {
  Solution solution = solve_exactly(model, gamma, effort);
  const std::vector<bool> reachable = reachable_states(model);
  for (State state = 0; state < model.states(); ++state) {
    if (reachable[state]) reachable_.push_back(state);
  }
  if (solution.q.empty()) return;
  values_ = optimal_values(solution);
  const std::vector<bool> best = best_actions(model, solution, gamma);
  std::vector<double> regrets(model.pairs() + 1);
  for (const State state : reachable_) {
    for (std::size_t pair = model.pair(state, 0); pair < model.pair(state + 1, 0); ++pair) {
      if (model.outcomes(pair).empty()) continue;
      if (!std::isfinite(solution.q[pair])) return;
      ++reachable_pairs_;
      regrets[pair] = best[pair] ? 0 : values_[state] - solution.q[pair];
    }
  }
  masked_ = reachable_pairs_ < reachable_.size() * model.actions();
  regrets_ = std::move(regrets);
  q_ = std::move(solution.q);
}

void ExactTables::measure(Backend::Rows learned, Errors& errors, std::span<Action> policy) const {
  if (q_.empty()) return greedy_policy(learned.first, model_.actions(), learned.stride, policy);
  if (!masked_ && model_.actions() == 4) return measure_rows<4>(learned, errors, policy);
  measure_rows<0>(learned, errors, policy);
}

template <std::size_t kActions>
void ExactTables::measure_rows(Backend::Rows learned, Errors& errors,
                               std::span<Action> policy) const {
  const std::size_t actions = kActions > 0 ? kActions : model_.actions();
  double q_squares = 0;
  double value_squares = 0;
  // No policy acts in the other states, so what it would do there does not matter.
  for (const State state : reachable_) {
    const double* row = learned.first + state * learned.stride;
    const double* exact = &q_[state * actions];
    double squares = 0;
    double best = kForbidden;
    Action chosen = 0;
    for (std::size_t a = 0; a < actions; ++a) {
      const double error = kActions == 0 && exact[a] == kForbidden ? 0 : row[a] - exact[a];
      squares += error * error;
      chosen += (Action(a) - chosen) * Action(row[a] > best);  // A branch would be a guess.
      best = larger(best, row[a]);
    }
    policy[state] = chosen;
    q_squares += squares;
    value_squares += (best - values_[state]) * (best - values_[state]);
  }
  errors.q = std::sqrt(q_squares / static_cast<double>(reachable_pairs_));
  errors.value = std::sqrt(value_squares / static_cast<double>(reachable_.size()));
  errors.start = 0;
  for (const auto [state, probability] : model_.starts()) {
    errors.start +=
        probability * (learned.first[state * learned.stride + policy[state]] - values_[state]);
  }
}

}  // namespace qtab
