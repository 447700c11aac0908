#pragma once

#include "exact/chain.h"
#include "exact/numbers.h"
#include "qtab/exact/solve.h"

namespace qtab::exact {

/// An expectation, with that of its terms' sizes, which its rounding error is proportional to.
struct Expectation {
  double value = 0;
  double size = 0;

  bool beats(const Expectation& other, double tolerance) const {
    return value - other.value > tolerance * std::max(size, other.size) + kNegligible;
  }
};

/// The mean over a pair's outcomes of `reward_weight` × reward + γ × the successor's value.
inline Expectation backup(const Model& model, std::size_t pair, double gamma,
                          std::span<const double> values, double reward_weight = 1) {
  Expectation sum;
  for (const Outcome outcome : model.outcomes(pair)) {
    const Effect& effect = model.effect(outcome);
    const double reward = reward_weight * effect.reward;
    const double future = effect.terminated ? 0 : gamma * values[outcome.next];
    sum.value += effect.probability * (reward + future);
    sum.size += effect.probability * (std::abs(reward) + std::abs(future));
  }
  return sum;
}

/// `backup(...).value`, for loops that need no more.
inline double action_value(const Model& model, std::size_t pair, double gamma,
                           const double* values) {
  double sum = 0;
  for (const Outcome outcome : model.outcomes(pair)) {
    const Effect& effect = model.effect(outcome);
    const double future = effect.terminated ? 0 : gamma * values[outcome.next];
    sum += effect.probability * (effect.reward + future);
  }
  return sum;
}

/// The relative difference below which two actions tie. Discounting multiplies its cost by up to
/// 1 / (1 − γ).
inline double tie_tolerance(double gamma) {
  return gamma == 1 ? 1e-13 : std::clamp(1e-11 * (1 - gamma), 2e-15, 1e-13);
}

/// The highest values seen. Policy iteration that sets no records is chasing rounding errors.
class Records {
 public:
  /// Rounds without a record after which to stop.
  static constexpr int kPatience = 8;

  bool raise(std::span<const double> values) {
    highest_.resize(values.size(), -kInfinity);
    bool raised = false;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!(values[i] - 1e-12 * std::abs(values[i]) > highest_[i])) continue;
      highest_[i] = values[i];
      raised = true;
    }
    return raised;
  }
  void forget() { highest_.clear(); }

 private:
  std::vector<double> highest_;
};

/// For γ < 1.
Solution solve_discounted(const Model& model, double gamma, Meter& meter);
/// Each state's value under a policy.
std::vector<double> policy_values(const Model& model, const AnyPolicy& policy, double gamma,
                                  Meter& meter);

struct LongRun;
/// The policy with the best gain, and then the best bias, in every state. `run` gets those.
std::vector<Action> best_in_the_long_run(const Model& model, LongRun& run, Meter& meter);

/// For γ = 1.
Solution solve_undiscounted(const Model& model, Meter& meter);

}  // namespace qtab::exact
