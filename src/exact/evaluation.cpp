#include "qtab/exact/evaluation.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "exact/chain.h"
#include "exact/numbers.h"
#include "model/stopwatch.h"
#include "qtab/exact/paths.h"

namespace qtab {
namespace {

/// Exact figures agree to 1e-9, so a smaller difference is none.
double share_missed(double optimum, double figure, double scale) {
  if (!std::isfinite(optimum) || std::isnan(figure) || std::isnan(scale)) return kUnknown;
  const double missed = optimum - figure;
  return missed <= 1e-9 * scale ? 0 : missed / scale;
}

/// What a shortfall from `optimum` is a share of. `at_random` gives the random policy's figure.
double scale_of(const Model& model, double optimum, const auto& at_random) {
  // Penalties do not count: the optimum avoids them, so they say nothing of its size.
  constexpr double kNearZero = 0.05;
  const double size = std::abs(optimum);
  const exact::RewardRange anywhere = exact::reward_range(model);
  // Without costs the random policy is worth at least 0, so the lead cannot be the larger.
  if (anywhere.cost == 0 || !(size <= kNearZero * anywhere.prize)) return size;
  if (size > kNearZero * exact::reachable_rewards(model).prize) return size;
  const double lead = optimum - at_random();
  return std::isfinite(lead) ? std::max(size, lead) : size;
}

ExactAnswer answer_with(const Model& model, double gamma, std::uint64_t max_steps,
                        const Effort& for_values, const Effort& effort) {
  const Stopwatch watch;
  ExactAnswer answer{solve_exactly(model, gamma, for_values), {}, watch.seconds()};
  Solution& solution = answer.solution;
  if (!solution.q.empty()) {
    answer.best = best_actions(model, solution, gamma);
    solution.policy = preferred_policy(model, solution, answer.best, gamma, effort);
  }
  answer.optimal = {solution.value,
                    max_steps > 0 ? best_return(model, max_steps, effort) : kUnknown};
  return answer;
}

void set_gap_scale(Optimum& optimal, const Model& model, double gamma, const Effort& effort) {
  optimal.scale = scale_of(model, optimal.value,
                           [&] { return Judge(model).score_random(gamma, 0, effort).value; });
}

void pass_verdict(Evaluation& evaluation, const Model& model, std::span<const double> visits) {
  const std::vector<Action>& policy = evaluation.policy;
  const exact::AnyPolicy choices{policy, evaluation.probabilities};
  const auto takes_a_best = [&](State state) {
    bool acts = false;
    bool all_best = true;
    exact::for_each_choice(model, choices, state, [&](std::size_t pair, double /*chance*/) {
      acts = true;
      all_best &= evaluation.best[pair];
    });
    return acts && all_best;
  };
  Agreement& agreement = evaluation.agreement;
  if (!evaluation.best.empty()) agreement.best = 0;
  if (!visits.empty()) agreement.unvisited = 0;
  const std::vector<bool> reachable = reachable_states(model);
  for (State state = 0; state < model.states(); ++state) {
    if (!reachable[state]) continue;
    ++agreement.reachable;
    if (agreement.best && takes_a_best(state)) ++*agreement.best;
    if (visits.empty()) continue;
    const auto row = visits.subspan(model.pair(state, 0), model.actions());
    if (*std::max_element(row.begin(), row.end()) == 0) ++*agreement.unvisited;
  }
  evaluation.gap = evaluation.optimal.gap(evaluation.score.value);
  const Shortfall shortfall = evaluation.optimal.shortfall(evaluation.score);
  if (!shortfall.known) return;
  evaluation.verdict = Verdict::kShort;
  if (shortfall.any()) return;
  exact::Meter meter;
  exact::Chain chain(model);
  if (policy.empty()) chain.follow_from_starts(choices, meter);
  const std::vector<State> reached = policy.empty() ? chain.states : states_reached(model, policy);
  // Undiscounted, best actions can swing for ever where the optimum settles.
  const bool swings = std::isfinite(evaluation.optimal.value) && std::isnan(evaluation.gap);
  const bool optimal = !swings && std::all_of(reached.begin(), reached.end(), takes_a_best);
  evaluation.verdict = optimal ? Verdict::kOptimal : Verdict::kClose;
}

}  // namespace

Effort effort_for(double steps, const StopFlag* stop) { return {5e7 + 30 * steps, stop}; }

const char* name_of(Verdict verdict) {
  return std::array{"unknown", "short", "close", "optimal"}[static_cast<std::size_t>(verdict)];
}

double Optimum::gap(double policy_value) const { return share_missed(value, policy_value, scale); }

Shortfall Optimum::shortfall(const Score& score, double within) const {
  constexpr double kTenth = 0.1;
  constexpr double kLeastSuccess = 0.01;
  const double missed = gap(score.value);
  const double unearned = share_missed(policy.episode_return, score.episode_return, return_scale);
  const double failures = policy.success - score.success;
  return {!std::isnan(missed) || !std::isnan(unearned) || !std::isnan(failures), missed > within,
          unearned > kTenth, failures > kTenth * policy.success && failures > kLeastSuccess};
}

void score_optimal_policy(ExactAnswer& answer, const Model& model, double gamma,
                          std::uint64_t max_steps, const Effort& effort) {
  if (answer.solution.q.empty()) return;
  Judge judge(model);
  Optimum& optimal = answer.optimal;
  optimal.policy = judge.within_limit(answer.solution.policy, max_steps, effort);
  optimal.policy.value = optimal.value;
  optimal.return_scale = scale_of(model, optimal.policy.episode_return, [&] {
    return judge.score_random(gamma, max_steps, effort).episode_return;
  });
}

ExactAnswer solve(const Model& model, double gamma, std::uint64_t max_steps, const Effort& effort) {
  ExactAnswer answer = answer_with(model, gamma, max_steps, effort, effort);
  set_gap_scale(answer.optimal, model, gamma, effort);
  if (max_steps > 0) score_optimal_policy(answer, model, gamma, max_steps, effort);
  return answer;
}

ExactAnswer solve_in_full(const Model& model, double gamma, std::uint64_t max_steps,
                          const Effort& effort) {
  ExactAnswer answer = answer_with(model, gamma, 0, {.stop = effort.stop}, effort);
  if (max_steps > 0) add_step_limit(answer, model, gamma, max_steps, effort);
  return answer;
}

void add_step_limit(ExactAnswer& answer, const Model& model, double gamma, std::uint64_t max_steps,
                    const Effort& effort) {
  answer.optimal.episode_return = best_return(model, max_steps, effort);
  // The Q values are what was asked for, so the policy's own figures get a small share.
  score_optimal_policy(answer, model, gamma, max_steps, {effort.work / 10, effort.stop});
}

Evaluation evaluate(const Model& model, std::span<const double> q, double gamma,
                    std::uint64_t max_steps, const Effort& effort, std::span<const double> visits) {
  Evaluation evaluation{
      solve(model, gamma, max_steps, effort), greedy_policy(q, model.actions()), {}};
  Judge judge(model);
  evaluation.score = q.empty() ? judge.score_random(gamma, max_steps, effort)
                               : judge.score(evaluation.policy, gamma, max_steps, effort);
  if (q.empty()) evaluation.kind = "random";
  pass_verdict(evaluation, model, visits);
  return evaluation;
}

Evaluation evaluate(const Model& model, const Valuation& valued, std::uint64_t max_steps,
                    const Effort& effort, const Effort& for_optimum) {
  const double gamma = valued.objective.discount();
  Evaluation evaluation{answer_with(model, gamma, 0, for_optimum, effort), valued.policy.actions,
                        Judge(model).score(valued.policy, std::nullopt, max_steps, effort)};
  set_gap_scale(evaluation.optimal, model, gamma, for_optimum);
  if (!evaluation.best.empty()) add_step_limit(evaluation, model, gamma, max_steps, effort);
  evaluation.score.value = valued.value;
  evaluation.kind = valued.policy.random() ? "random" : "given";
  evaluation.probabilities = valued.policy.probabilities;
  pass_verdict(evaluation, model, {});
  return evaluation;
}

Comparison compare(const Model& model, Valuation own, const Effort& effort) {
  const Objective objective = own.objective;
  const Valuation best = solve(model, objective, effort);
  Comparison comparison{std::move(own), best.value};
  if (best.values.empty()) return comparison;
  const bool by_bias = objective.average && best.value == 0 && comparison.own.value == 0;
  const auto figure = [&](const Valuation& of) {
    return by_bias ? start_value(model, of) : of.value;
  };
  const double scale = scale_of(model, figure(best), [&] {
    return figure(evaluate(model, FixedPolicy(), objective, effort));
  });
  const double gap = comparison.gap = share_missed(figure(best), figure(comparison.own), scale);
  if (std::isnan(gap)) return comparison;
  comparison.verdict = gap > kGoodGap ? Verdict::kShort
                       : gap > 0      ? Verdict::kClose
                                      : Verdict::kOptimal;
  return comparison;
}

Evaluation evaluate_optimum(const Model& model, ExactAnswer answer) {
  answer.optimal.scale = std::abs(answer.optimal.value);
  Evaluation evaluation{answer, answer.solution.policy, answer.optimal.policy};
  evaluation.kind = "optimal";
  pass_verdict(evaluation, model, {});
  return evaluation;
}

}  // namespace qtab
