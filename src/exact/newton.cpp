// Policy iteration as an inexact Newton method, for large stochastic worlds that never end.

#include "exact/backup.h"
#include "exact/krylov.h"

namespace qtab::exact {
namespace {

bool suits(const Model& model, double gamma) {
  if (model.branching() == 1 || gamma > 0.999) return false;
  if (model.reward_bounds().ending != kForbidden) return false;
  for (State state = 0; state < model.states(); ++state) {
    if (all_outcomes(model, state).empty()) return false;
  }
  return true;
}

/// Makes the policy greedy, and says in how many states that changed it.
std::size_t improve(const Model& model, double gamma, std::span<const double> values,
                    std::span<Action> policy, std::span<double> residual, Meter& meter) {
  std::size_t changed = 0;
  for (State state = 0; state < model.states(); ++state) {
    meter.spend(all_outcomes(model, state).size());
    double best = kForbidden;
    Action chosen = 0;
    for (std::size_t action = 0; action < model.actions(); ++action) {
      const auto outcomes = model.outcomes(state, action);
      double sum = outcomes.empty() ? kForbidden : 0;
      for (const Outcome outcome : outcomes) {
        const Effect& effect = model.effect(outcome);
        sum += effect.probability * (effect.reward + gamma * values[outcome.next]);
      }
      chosen = sum > best ? static_cast<Action>(action) : chosen;
      best = std::max(best, sum);
    }
    changed += chosen != policy[state] ? 1 : 0;
    policy[state] = chosen;
    residual[state] = best - values[state];
  }
  return changed;
}

/// Whether nearly all states pay alike, and no one state is a step from most of them. News of the
/// few others then has far to travel, which a `Sweeper` does faster.
bool is_featureless(const Model& model, std::span<const double> rewards) {
  const std::size_t alike = std::count(rewards.begin(), rewards.end(), rewards[rewards.size() / 2]);
  if (10 * alike < 9 * rewards.size()) return false;
  std::vector<std::uint32_t> ways_in(model.states());
  for (const Outcome outcome : model.outcomes()) ++ways_in[outcome.next];
  return 2 * std::size_t{*std::max_element(ways_in.begin(), ways_in.end())} < model.states();
}

double largest_size(std::span<const double> numbers) {
  double largest = 0;
  for (const double number : numbers) largest = std::max(largest, std::abs(number));
  return largest;
}

}  // namespace

std::vector<double> newton_values(const Model& model, double gamma, Meter& meter) {
  constexpr int kMostRounds = 100;
  if (!suits(model, gamma)) return {};
  std::vector<double> values(model.states());
  std::vector<double> residual(model.states());
  std::vector<Action> policy(model.states(), kNoAction);
  Krylov krylov;
  for (int round = 0; round < kMostRounds; ++round) {
    const std::size_t changed = improve(model, gamma, values, policy, residual, meter);
    if (round == 0 && is_featureless(model, residual)) break;
    const double error = largest_size(residual);
    const double enough = tie_tolerance(gamma) * largest_size(values);
    const auto is_finite = [](double number) { return std::isfinite(number); };
    if (!std::all_of(residual.begin(), residual.end(), is_finite)) break;
    if (error <= enough) {
      // Its errors are spread evenly, so they may drown values far below the largest.
      for (State state = 0; state < model.states(); ++state) {
        if (std::abs(residual[state]) > 1e-9 * (1 - gamma) * std::abs(values[state])) return {};
      }
      return values;
    }
    if (changed > 0) krylov.follow(model, policy, gamma);
    // There is no use in knowing the values of a policy much better than it is known itself.
    const double tolerance = changed == 0 ? 1e-6 : 1000 * changed < model.states() ? 1e-3 : 3e-2;
    krylov.solve(residual, std::max(tolerance, 0.01 * enough / error), meter);
    add_scaled(values.data(), 1, residual.data(), values.size());
  }
  return {};
}

}  // namespace qtab::exact
