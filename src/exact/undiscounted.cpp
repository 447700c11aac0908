#include "exact/backup.h"
#include "exact/chain_solver.h"
#include "exact/sweeper.h"

namespace qtab::exact {
namespace {

// Veinott's policy iteration, which ranks actions by gain, then bias, then delay. It starts from a
// policy that heads for an end and leaves it only for a strictly better one, so ties go that way.
class UndiscountedSearch {
 public:
  UndiscountedSearch(const Model& model, Meter& meter) : model_(model), meter_(meter) {}

  Solution solve() && {
    iterate();
    solver_.mark_oscillation(run_);
    Solution solution{std::vector<double>(model_.pairs(), kForbidden), std::move(policy_),
                      run_.start_value(model_, [](std::size_t, State state) { return state; })};
    for (std::size_t pair = 0; pair < model_.pairs(); ++pair) {
      if (model_.outcomes(pair).empty()) continue;
      meter_.spend(2 * model_.outcomes(pair).size());
      const Expectation gain = measure(kGain, pair);
      solution.q[pair] =
          total_reward(Balance::net(gain.value, gain.size), measure(kBias, pair).value);
    }
    return solution;
  }

  std::vector<Action> solve_for(LongRun& run) && {
    iterate();
    run = std::move(run_);
    return std::move(policy_);
  }

 private:
  // Delay is the bias of earning −bias a step. Among actions tied in all else, it finds the free
  // loop that puts off a cost for ever.
  enum Level { kGain, kBias, kDelay, kLevels };

  std::span<const double> values_at(int level) const {
    return level == kGain ? run_.gain : level == kBias ? run_.bias : delay_.bias;
  }

  Expectation measure(int level, std::size_t pair) const {
    Expectation mean = backup(model_, pair, 1, values_at(level), level == kBias ? 1 : 0);
    if (level != kGain) mean.size += cancelling_;
    return mean;
  }

  void iterate() {
    Sweeper sweeper(model_, 1, meter_);
    policy_ = sweeper.heading_policy();
    for (int idle = 0;; ++idle) {
      chain_.follow_everywhere({policy_}, meter_);
      solver_.prepare(meter_);
      solver_.undiscounted(chain_.reward, run_);
      if (sets_record(kGain)) idle = 0;
      if (sets_record(kBias)) idle = 0;
      if (idle == Records::kPatience) break;
      has_gain_ = std::any_of(run_.gain.begin(), run_.gain.end(), [](double g) { return g != 0; });
      if (has_gain_ && improve(kGain)) continue;
      if (improve(kBias)) {
        if (idle == 0) spread_improvement(sweeper);
        continue;
      }
      if (!may_put_off_costs()) break;
      std::vector<double> cost = run_.bias;
      for (double& value : cost) value = -value;
      solver_.undiscounted(cost, delay_);
      if (sets_record(kDelay)) idle = 0;
      if (!improve(kDelay)) break;
    }
  }

  bool sets_record(int level) {
    if (!records_[level].raise(values_at(level))) return false;
    for (int lower = level + 1; lower < kLevels; ++lower) records_[lower].forget();
    return true;
  }

  bool may_put_off_costs() const {
    if (model_.reward_bounds().continuing < 0) return false;
    return std::any_of(run_.bias.begin(), run_.bias.end(), [](double bias) { return bias < 0; });
  }

  // Switches to actions that are better at this level and no worse at those before it.
  bool improve(int level) {
    const double tolerance = tie_tolerance(1);
    bool changed = false;
    for (State state = 0; state < model_.states(); ++state) {
      if (policy_[state] == kNoAction) continue;
      meter_.spend(2 * all_outcomes(model_, state).size());
      const std::size_t held = model_.pair(state, policy_[state]);
      Expectation best = measure(level, held);
      for (std::size_t action = 0; action < model_.actions(); ++action) {
        const std::size_t pair = model_.pair(state, action);
        if (pair == held || model_.outcomes(pair).empty()) continue;
        const Expectation candidate = measure(level, pair);
        bool better = candidate.beats(best, tolerance);
        for (int before = has_gain_ ? kGain : kBias; better && before < level; ++before) {
          better = !measure(before, held).beats(measure(before, pair), tolerance);
        }
        if (!better) continue;
        best = candidate;
        policy_[state] = action;
        changed = true;
      }
    }
    return changed;
  }

  // Uses up the bias, which the next evaluation replaces.
  void spread_improvement(Sweeper& sweeper) {
    for (State state = 0; state < model_.states(); ++state) {
      if (run_.gain[state] != 0) run_.bias[state] = -kInfinity;
    }
    sweeper.raise(run_.bias, policy_, Sweeper::kPassesPerRound);
  }

  const Model& model_;
  Meter& meter_;
  double cancelling_ = reachable_rewards(model_).cancelling();
  std::vector<Action> policy_;
  Chain chain_{model_};
  ChainSolver solver_{chain_};
  LongRun run_;
  LongRun delay_;
  bool has_gain_ = false;
  Records records_[kLevels];
};

}  // namespace

std::vector<Action> best_in_the_long_run(const Model& model, LongRun& run, Meter& meter) {
  return UndiscountedSearch(model, meter).solve_for(run);
}

Solution solve_undiscounted(const Model& model, Meter& meter) {
  return UndiscountedSearch(model, meter).solve();
}

}  // namespace qtab::exact
