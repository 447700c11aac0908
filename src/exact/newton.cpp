#include "exact/newton.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "exact/backup.h"
#include "exact/choices.h"
#include "exact/krylov.h"
#include "model/huge_pages.h"

namespace qtab::exact {
namespace {

/// Whether most states pay alike, and no one state is a step from most of them. News of the few
/// others then has far to travel, which a `Sweeper` does faster. A sample of the states tells.
bool is_featureless(const Model& model) {
  constexpr std::size_t kSampled = 200;
  std::vector<double> rewards;
  std::vector<State> successors;
  for (std::size_t i = 0; i < kSampled; ++i) {
    const State state = (i * 0x9e3779b97f4a7c15 >> 32) % model.states();
    double best = kForbidden;
    for (auto pair = model.pair(state, 0); pair < model.pair(state + 1, 0); ++pair) {
      double reward = model.outcomes(pair).empty() ? kForbidden : 0;
      for (const Outcome outcome : model.outcomes(pair)) {
        reward += model.effect(outcome).probability * model.effect(outcome).reward;
      }
      best = std::max(best, reward);
    }
    rewards.push_back(best);
    const std::size_t first = successors.size();
    for (const Outcome outcome : all_outcomes(model, state)) {
      if (!model.effect(outcome).terminated) successors.push_back(outcome.next);
    }
    std::sort(successors.begin() + std::ptrdiff_t(first), successors.end());
    successors.erase(std::unique(successors.begin() + std::ptrdiff_t(first), successors.end()),
                     successors.end());
  }
  const auto has_majority = [](auto& items) {
    std::sort(items.begin(), items.end());
    for (std::size_t i = kSampled / 2; i < items.size(); ++i) {
      if (items[i] == items[i - kSampled / 2]) return true;
    }
    return false;
  };
  return has_majority(rewards) && !has_majority(successors);
}

bool suits(const Model& model, double gamma) {
  // Smaller worlds are soon solved by elimination, which keeps more digits.
  constexpr std::size_t kFewestStates = 257;
  constexpr std::size_t kFewestOutcomesWithEndings = 20'000;
  if (model.branching() == 1 || model.states() < kFewestStates) return false;
  if (model.reward_bounds().ending == kForbidden) return gamma <= 0.999 || gamma == 1;
  return gamma <= 0.999 && model.outcomes().size() >= kFewestOutcomesWithEndings;
}

struct Range {
  double low = kInfinity;
  double high = -kInfinity;

  /// NaN counts as infinite.
  explicit Range(std::span<const double> numbers) {
    bool sound = true;
    for (const double number : numbers) {
      low = std::min(low, number);
      high = std::max(high, number);
      sound &= !std::isnan(number);
    }
    if (!sound) high = kInfinity;
  }
  double size() const { return std::max(-low, high); }
};

class Newton {
 public:
  Newton(const Model& model, const AnyPolicy* policy, double gamma, Meter& meter)
      : model_(model),
        gamma_(gamma),
        meter_(meter),
        choices_(model, policy, meter),
        settled_(policy != nullptr),
        chosen_(model.states()) {
    for (State state = 0; state < model.states(); ++state) chosen_[state] = first_of(state);
    reserve_huge(slack_, settled_ ? 0 : model.pairs());
    slack_.resize(settled_ ? 0 : model.pairs());
  }

  NewtonAnswer solve() && {
    const bool given = settled_;
    if (gamma_ == 1 && ends_) return {};
    // A policy's values break no ties, so they can do with fewer digits.
    const double rounding = gamma_ == 1 ? 1e-14 : tie_tolerance(gamma_) * (given ? 20 : 1);
    if (!iterate(gamma_ == 1 ? 1e-16 : rounding, rounding)) return {};
    NewtonAnswer answer{std::move(values_), gain_};
    if (!given) {
      answer.q = std::move(slack_);
      for (State state = 0; state < model_.states(); ++state) {
        const bool acts = !all_outcomes(model_, state).empty();
        answer.policy.push_back(acts ? Action(chosen_[state] - first_of(state)) : kNoAction);
        if (!acts) answer.q[first_of(state)] = kForbidden;
      }
    }
    if (gamma_ < 1) return answer;
    // The bias has mean 0 in the long run, and its present mean is the gain of earning it.
    settled_ = true;
    for (State state = 0; state < model_.states(); ++state) {
      choices_.reward[chosen_[state]] = answer.values[state];
    }
    if (!iterate(1e-11, 2e-15)) return {};
    for (double& value : answer.values) value -= gain_;
    return answer;
  }

 private:
  static constexpr double kLeastDamping = 1e-10;

  Node first_of(State state) const { return state * choices_.per_state; }

  double worth(Node choice) const {
    return choices_.reward[choice] + gamma_ * choices_.expected(choice, values_);
  }

  /// Until the residuals are `accuracy` times the rewards, or `rounding` times the values.
  bool iterate(double accuracy, double rounding) {
    constexpr int kMostRounds = 100;
    constexpr int kPatience = 4;
    values_.assign(model_.states(), 0);
    residual_.resize(model_.states());
    gain_ = 0;
    double rewards = 0;
    double last_error = kInfinity;
    std::size_t changed = 0;
    for (int round = 0, idle = 0; round < kMostRounds && idle < kPatience; ++round) {
      // A few changes may be the front of many, which an update in place follows at once.
      const bool few = changed > 0 && 5000 * changed < model_.states();
      changed = settled_ ? 0 : improve(few, round % 2 == 0);
      if (settled_ || few) find_residuals();
      const double error = Range(residual_).size();
      if (error == kInfinity) break;
      if (round == 0) rewards = error;
      if (round == 0 && !settled_) changed = model_.states();
      const double enough = std::max(accuracy * rewards, rounding * Range(values_).size());
      // A large bias leaves rounding errors that say nothing of the gain.
      const double gain_error = gamma_ < 1 ? 0 : std::min(error, gain_change_);
      if (error <= enough && gain_error <= 1e-11 * std::abs(gain_) + accuracy * rewards) {
        if (settled_ || is_greedy(enough)) return gamma_ == 1 || small_values_have_digits();
        continue;
      }
      idle = changed > 0 || error < last_error / 2 || damping_ > kLeastDamping ? 0 : idle + 1;
      follow(changed, error < last_error);
      last_error = error;
      // There is no use in knowing the values of a policy much better than it is known itself.
      const double tolerance = changed == 0 ? 1e-6 : 1000 * changed < model_.states() ? 1e-3 : 0.05;
      take_step(std::max(tolerance, error > enough && idle == 0 ? 0.1 * enough / error : 0));
    }
    return false;
  }

  /// On the way to the best gain, a policy may have several, and then no step solves its equations.
  /// So steps are discounted, and less so while that goes well.
  void follow(std::size_t changed, bool error_fell) {
    if (gamma_ == 1) {
      const double factor = settled_ ? 0 : changed == 0 ? 0.01 : error_fell ? 0.3 : 1;
      damping_ = std::max(damping_ * factor, kLeastDamping);
    }
    if (changed == 0 && damping_ == followed_damping_) return;
    krylov_.follow(gamma_ - damping_);
    followed_damping_ = damping_;
  }

  void take_step(double tolerance) {
    const double shared = krylov_.solve(residual_, tolerance, gamma_ == 1, meter_);
    const Range step(residual_);
    // The values after an ending stay at 0.
    drift_ += ends_ ? std::max(step.high, 0.0) - std::min(step.low, 0.0) : step.high - step.low;
    add_scaled(values_.data(), 1, residual_.data(), values_.size());
    // A bias is held near 0 in the best states, where the most digits are needed.
    const double shift = gamma_ < 1 ? shared / (1 - gamma_) : -Range(values_).high;
    for (double& value : values_) value += shift;
    if (gamma_ < 1) return;
    gain_ += shared;
    gain_change_ = std::abs(shared);
  }

  void find_residuals() {
    meter_.spend(static_cast<double>(choices_.next.size()) / choices_.per_state);
    for (State state = 0; state < model_.states(); ++state) {
      choices_.prefetch(chosen_, state);
      residual_[state] = worth(chosen_[state]) - values_[state] - gain_;
    }
  }

  /// Makes the policy greedy, and says in how many states that changed it. An action that trails by
  /// more than the values have since drifted apart is still behind (Hastings's test).
  std::size_t improve(bool in_place, bool downwards) {
    const double drift = in_place ? drift_ += Range(residual_).size() : drift_;
    std::size_t changed = 0;
    std::size_t weighed = 0;
    for (State count = 0; count < model_.states(); ++count) {
      const State state = in_place && downwards ? model_.states() - 1 - count : count;
      const Node held = chosen_[state];
      const double own = worth(held);
      double best = own;
      Node chosen = held;
      for (Node choice = first_of(state); choice < first_of(state + 1); ++choice) {
        if (slack_[choice] > drift || choice == held) continue;
        const double value = worth(choice);
        slack_[choice] = drift + (own - value);
        chosen = value > best ? choice : chosen;
        best = std::max(best, value);
        ++weighed;
      }
      slack_[held] = drift + (best - own);
      chosen_[state] = chosen;
      changed += chosen != held ? 1 : 0;
      residual_[state] = best - values_[state] - gain_;
      if (in_place) values_[state] = best - gain_;
    }
    meter_.spend(static_cast<double>((weighed + model_.states()) * model_.branching()));
    return changed;
  }

  /// Weighs every action, and leaves their values in `slack_` if none is better than the policy's.
  bool is_greedy(double enough) {
    meter_.spend(static_cast<double>(choices_.next.size()));
    bool greedy = true;
    for (State state = 0; state < model_.states(); ++state) {
      for (Node choice = first_of(state); choice < first_of(state + 1); ++choice) {
        slack_[choice] = worth(choice);
        greedy &= slack_[choice] - values_[state] - gain_ <= 2 * enough;
      }
    }
    if (!greedy) std::fill(slack_.begin(), slack_.end(), 0.0);
    return greedy;
  }

  /// The errors are spread evenly, so they may drown values far below the largest.
  bool small_values_have_digits() const {
    RewardRange range;
    for (const Node choice : chosen_) range.include(choices_.reward[choice]);
    for (State state = 0; state < model_.states(); ++state) {
      const double size = std::abs(values_[state]) + range.cancelling();
      if (std::abs(residual_[state]) > 1e-7 * (1 - gamma_) * size) return false;
    }
    return true;
  }

  const Model& model_;
  double gamma_;
  Meter& meter_;
  Choices choices_;
  bool settled_;  // Whether the policy may no longer change.
  std::vector<Node> chosen_;
  std::vector<double> values_;
  std::vector<double> residual_;
  double gain_ = 0;
  double gain_change_ = kInfinity;
  double damping_ = gamma_ == 1 ? 1e-2 : 0;
  double followed_damping_ = -1;
  bool ends_ = model_.reward_bounds().ending != kForbidden || choices_.has_idle_states;
  Krylov krylov_{choices_, chosen_, !ends_};
  double drift_ = 0;           // The sum of the steps' spans.
  std::vector<double> slack_;  // For each choice, the drift until which it cannot be the best.
};

}  // namespace

NewtonAnswer newton_values(const Model& model, const AnyPolicy* policy, double gamma,
                           Meter& meter) {
  if (!suits(model, gamma) || (gamma < 1 && is_featureless(model))) return {};
  return Newton(model, policy, gamma, meter).solve();
}

}  // namespace qtab::exact
