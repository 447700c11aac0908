#include "exact/backup.h"
#include "exact/chain_solver.h"
#include "exact/newton.h"
#include "exact/sweeper.h"

namespace qtab::exact {
namespace {

// Howard's policy iteration, with exact evaluation.
class DiscountedSearch {
 public:
  DiscountedSearch(const Model& model, double gamma, Meter& meter)
      : model_(model), gamma_(gamma), meter_(meter), tolerance_(tie_tolerance(gamma)) {}

  Solution solve() && {
    policy_.assign(model_.states(), kNoAction);
    if (NewtonAnswer found = newton_values(model_, nullptr, gamma_, meter_); !found.q.empty()) {
      q_ = std::move(found.q);
      policy_ = std::move(found.policy);
    } else {
      search(is_shallow(model_, meter_));
      back_up_all();
    }
    const double value = from_starts(
        model_, [&](std::size_t, State state) { return q_[model_.pair(state, policy_[state])]; });
    return {std::move(q_), std::move(policy_), value};
  }

 private:
  void search(bool shallow) {
    if (shallow) {
      values_.assign(model_.states(), 0);
      back_up_all();
      iterate(nullptr);
    } else {
      Sweeper sweeper(model_, gamma_, meter_);
      if (Sweeper::rest_is_exact(gamma_)) {
        values_.assign(model_.states(), 0 - reward_range(model_).cost / (1 - gamma_));
        sweeper.raise(values_, policy_, kInfinity);
      } else {
        policy_ = sweeper.heading_policy();
        iterate(&sweeper);
      }
    }
  }

  // Fills the table from the values, and takes each state's lowest-numbered best action.
  void back_up_all() {
    q_.resize(model_.pairs());
    std::vector<Expectation> row(model_.actions());
    for (State state = 0; state < model_.states(); ++state) {
      meter_.spend(all_outcomes(model_, state).size());
      const std::size_t first = model_.pair(state, 0);
      Expectation best{kForbidden};
      for (std::size_t action = 0; action < row.size(); ++action) {
        row[action] = model_.allowed(state, action)
                          ? backup(model_, first + action, gamma_, values_)
                          : Expectation{kForbidden};
        q_[first + action] = row[action].value;
        if (row[action].value > best.value) best = row[action];
      }
      if (best.value == kForbidden) continue;
      policy_[state] = 0;
      while (best.beats(row[policy_[state]], tolerance_)) ++policy_[state];
    }
  }

  void iterate(Sweeper* sweeper) {
    Chain chain(model_);
    ChainSolver solver(chain);
    Records records;
    // The values that the bounds in `q_` are for; with none yet, every bound is infinite.
    std::vector<double> bounded = values_;
    for (int idle = 0; idle < Records::kPatience;) {
      chain.follow_everywhere({policy_}, meter_);
      solver.prepare(meter_);
      solver.discounted(gamma_, values_);
      idle = records.raise(values_) ? 0 : idle + 1;
      double rise = bounded.empty() ? kInfinity : 0;
      for (State state = 0; state < bounded.size(); ++state) {
        rise = std::max(rise, values_[state] - bounded[state]);
      }
      bounded = values_;
      if (!improve(gamma_ * rise)) break;
      if (sweeper != nullptr) sweeper->raise(values_, policy_, Sweeper::kPassesPerRound);
    }
    values_ = std::move(bounded);
  }

  // `q_` holds upper bounds, which spare most actions a backup (Hastings's test). None of the true
  // values has grown by more than `rise` since the last call.
  bool improve(double rise) {
    q_.resize(model_.pairs());
    bool changed = false;
    for (State state = 0; state < model_.states(); ++state) {
      if (policy_[state] == kNoAction) continue;
      const Action held = policy_[state];
      Expectation best = backup(model_, model_.pair(state, held), gamma_, values_);
      q_[model_.pair(state, held)] = best.value;
      for (Action action = 0; action < static_cast<Action>(model_.actions()); ++action) {
        const std::size_t pair = model_.pair(state, action);
        if (action == held || !model_.allowed(state, action)) continue;
        q_[pair] += rise + 4 * kEpsilon * (rise + std::abs(q_[pair]));
        if (q_[pair] < best.value) continue;
        meter_.spend(model_.outcomes(pair).size());
        const Expectation candidate = backup(model_, pair, gamma_, values_);
        q_[pair] = candidate.value;
        if (!candidate.beats(best, tolerance_)) continue;
        best = candidate;
        policy_[state] = action;
        changed = true;
      }
    }
    return changed;
  }

  const Model& model_;
  double gamma_;
  Meter& meter_;
  double tolerance_;
  std::vector<double> values_;
  std::vector<double> q_;
  std::vector<Action> policy_;
};

}  // namespace

Solution solve_discounted(const Model& model, double gamma, Meter& meter) {
  return DiscountedSearch(model, gamma, meter).solve();
}

}  // namespace qtab::exact
