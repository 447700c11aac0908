#include "qtab/exact/evaluation.h"

#include <algorithm>
#include <cmath>

#include "model/stopwatch.h"
#include "qtab/model/model.h"

namespace qtab {
namespace {

ExactAnswer solve_with(const Model& model, double gamma, std::uint64_t max_steps,
                       const Effort& for_values, const Effort& for_return) {
  const Stopwatch watch;
  ExactAnswer answer{solve_exactly(model, gamma, for_values), {}, watch.seconds()};
  answer.optimal = {answer.solution.value, best_return(model, max_steps, for_return)};
  return answer;
}

}  // namespace

Effort effort_for(double steps, const StopFlag* stop) { return {5e7 + 30 * steps, stop}; }

double Optimum::gap(double policy_value) const {
  if (!std::isfinite(value) || std::isnan(policy_value)) return kUnknown;
  // Exact figures agree to 1e-9, so a smaller difference is none.
  const double missed = value - policy_value;
  return missed <= 1e-9 * scale ? 0 : missed / scale;
}

double gap_scale(const Model& model, double optimal_value, double gamma, const Effort& effort) {
  // Penalties do not count: the optimum avoids them, so they say nothing of its size.
  constexpr double kNearZero = 0.05;
  const RewardBounds rewards = model.reward_bounds();
  const double size = std::abs(optimal_value);
  if (!(size <= kNearZero * std::max({rewards.continuing, rewards.ending, 0.0}))) return size;
  // Without costs the random policy is worth at least 0, so the lead cannot be the larger.
  const auto costs = [](const Effect& effect) { return effect.reward < 0; };
  if (std::none_of(model.effects().begin(), model.effects().end(), costs)) return size;
  const double lead = optimal_value - Judge(model).score_random(gamma, 0, effort).value;
  return std::isfinite(lead) ? std::max(size, lead) : size;
}

ExactAnswer solve(const Model& model, double gamma, std::uint64_t max_steps, const Effort& effort) {
  ExactAnswer answer = solve_with(model, gamma, max_steps, effort, effort);
  answer.optimal.scale = gap_scale(model, answer.optimal.value, gamma, effort);
  return answer;
}

ExactAnswer solve_in_full(const Model& model, double gamma, std::uint64_t max_steps,
                          const Effort& effort) {
  return solve_with(model, gamma, max_steps, {.stop = effort.stop}, effort);
}

Evaluation evaluate(const Model& model, std::span<const double> q, double gamma,
                    std::uint64_t max_steps, const Effort& effort) {
  Evaluation evaluation{
      solve(model, gamma, max_steps, effort), greedy_policy(q, model.actions()), {}, 0};
  Judge judge(model);
  evaluation.score = q.empty() ? judge.score_random(gamma, max_steps, effort)
                               : judge.score(evaluation.policy, gamma, max_steps, effort);
  evaluation.gap = evaluation.optimal.gap(evaluation.score.value);
  return evaluation;
}

}  // namespace qtab
