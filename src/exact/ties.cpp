// Which actions are best, and which of several the optimal policy takes.

#include <utility>

#include "exact/backup.h"
#include "exact/sweeper.h"
#include "qtab/model/builder.h"

namespace qtab::exact {
namespace {

std::vector<bool> within_tolerance(const Model& model, const Solution& solution, double gamma,
                                   double tolerance, double cancelling) {
  const std::vector<double> values = optimal_values(solution);
  std::vector<bool> best(model.pairs());
  for (State state = 0; state < model.states(); ++state) {
    if (solution.policy[state] == kNoAction) continue;
    const std::size_t chosen = model.pair(state, solution.policy[state]);
    best[chosen] = true;
    // Among infinite values only the solver, which knows their gains, can choose.
    if (!std::isfinite(values[state])) continue;
    const double size = backup(model, chosen, gamma, values).size + cancelling;
    for (auto pair = model.pair(state, 0); pair < model.pair(state + 1, 0); ++pair) {
      if (values[state] - solution.q[pair] <= tolerance * size + kNegligible) best[pair] = true;
    }
  }
  return best;
}

/// The world with only these pairs allowed, and other rewards.
Model restricted(const Model& model, const std::vector<bool>& pairs, double (*pay)(const Effect&)) {
  ModelBuilder builder(model.states(), model.actions());
  for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
    for (const Outcome outcome : pairs[pair] ? model.outcomes(pair) : std::span<const Outcome>()) {
      const Effect& effect = model.effect(outcome);
      builder.add(pair / model.actions(), static_cast<Action>(pair % model.actions()), outcome.next,
                  {effect.probability, pay(effect), effect.terminated, effect.goal});
    }
  }
  for (const Start& start : model.starts()) builder.add_start(start.state, start.probability);
  return std::move(builder).build();
}

Action lowest_of(const Model& model, const std::vector<bool>& pairs, State state) {
  Action action = 0;
  while (!pairs[model.pair(state, action)]) ++action;
  return action;
}

double pay_for_goals(const Effect& effect) { return effect.goal ? 1 : 0; }
double charge_for_steps(const Effect& /*effect*/) { return -1; }

/// Each preference is solved as a world of its own, among the actions that the last one left.
std::vector<Action> by_goal_then_time(const Model& model, std::vector<Action> policy,
                                      std::vector<bool> left, double gamma, Meter& meter) {
  constexpr double kTolerance = 1e-10;
  std::vector<double> chances(model.states());
  if (model.names_goals()) {
    const Model for_goals = restricted(model, left, pay_for_goals);
    const Solution likeliest = solve_undiscounted(for_goals, meter);
    left = within_tolerance(for_goals, likeliest, 1, kTolerance, 0);
    chances = optimal_values(likeliest);
  }
  const Model for_time = restricted(model, left, charge_for_steps);
  const Solution soonest = solve_undiscounted(for_time, meter);
  const std::vector<bool> quickest = within_tolerance(for_time, soonest, 1, kTolerance, 0);
  for (State state = 0; state < model.states(); ++state) {
    if (policy[state] == kNoAction) continue;
    const bool surely_ends = std::isfinite(soonest.q[model.pair(state, soonest.policy[state])]);
    // Undiscounted, tied actions can put a reward off for ever, unless they lead to an end.
    if (!surely_ends && gamma == 1) continue;
    policy[state] = lowest_of(model, surely_ends || chances[state] > 0 ? quickest : left, state);
  }
  return policy;
}

/// For each state of a deterministic world, the fewest of these moves to a goal; or, counting on
/// from the number of states, to another end; or `kNoNode`.
std::vector<Node> steps_to_end(const Model& model, const std::vector<bool>& pairs) {
  // The moves into each state, as linked lists of pairs.
  std::vector<Node> first_into(model.states(), kNoNode);
  std::vector<Node> next_into(model.pairs());
  std::vector<State> before_end[2];
  for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
    if (!pairs[pair]) continue;
    const Outcome move = model.outcomes(pair).front();
    if (model.effect(move).terminated) {
      before_end[model.effect(move).goal ? 0 : 1].push_back(pair / model.actions());
    } else {
      next_into[pair] = std::exchange(first_into[move.next], pair);
    }
  }
  std::vector<Node> steps(model.states(), kNoNode);
  for (const std::size_t kind : {0, 1}) {
    std::vector<State> found;
    const auto reach = [&](State state, Node count) {
      if (steps[state] != kNoNode) return;
      steps[state] = count;
      found.push_back(state);
    };
    for (const State state : before_end[kind]) reach(state, kind * model.states() + 1);
    for (std::size_t done = 0; done < found.size(); ++done) {
      for (Node pair = first_into[found[done]]; pair != kNoNode; pair = next_into[pair]) {
        reach(pair / model.actions(), steps[found[done]] + 1);
      }
    }
  }
  return steps;
}

/// The same choice as `by_goal_then_time`, where moves are certain and one search finds it.
std::vector<Action> by_fewest_steps(const Model& model, std::vector<Action> policy,
                                    const std::vector<bool>& best, double gamma) {
  const std::vector<Node> steps = steps_to_end(model, best);
  for (State state = 0; state < model.states(); ++state) {
    if (policy[state] == kNoAction || (steps[state] == kNoNode && gamma == 1)) continue;
    const auto steps_after = [&](Action action) -> Node {
      const Outcome move = model.outcomes(state, action).front();
      if (!model.effect(move).terminated) return steps[move.next];
      return model.effect(move).goal ? 0 : model.states();
    };
    policy[state] = lowest_of(model, best, state);
    for (Action action = policy[state] + 1; action < Action(model.actions()); ++action) {
      if (best[model.pair(state, action)] && steps_after(action) < steps_after(policy[state])) {
        policy[state] = action;
      }
    }
  }
  return policy;
}

}  // namespace
}  // namespace qtab::exact

namespace qtab {

std::vector<double> optimal_values(const Solution& solution) {
  std::vector<double> values(solution.policy.size());
  for (std::size_t state = 0; state < values.size(); ++state) {
    if (solution.policy[state] == kNoAction) continue;
    values[state] =
        solution.q[state * (solution.q.size() / values.size()) + solution.policy[state]];
  }
  return values;
}

std::vector<bool> best_actions(const Model& model, const Solution& solution, double gamma) {
  // Wider than the search's own, since its errors add up over about 1 / (1 − γ) steps.
  const double tolerance = exact::tie_tolerance(gamma) * (gamma < 1 ? 100 : 1);
  const double cancelling = gamma < 1 ? 0 : exact::reachable_rewards(model).cancelling();
  return exact::within_tolerance(model, solution, gamma, tolerance, cancelling);
}

std::vector<Action> preferred_policy(const Model& model, const Solution& solution,
                                     const std::vector<bool>& best, double gamma,
                                     const Effort& effort) {
  const auto acting =
      model.states() - std::count(solution.policy.begin(), solution.policy.end(), kNoAction);
  if (std::count(best.begin(), best.end(), true) == std::ptrdiff_t(acting)) return solution.policy;
  if (model.branching() == 1) return exact::by_fewest_steps(model, solution.policy, best, gamma);
  if (model.reward_bounds().ending == kForbidden) {
    std::vector<Action> policy = solution.policy;
    for (State state = 0; gamma < 1 && state < model.states(); ++state) {
      if (policy[state] != kNoAction) policy[state] = exact::lowest_of(model, best, state);
    }
    return policy;
  }
  // A fixed allowance, so that every command arrives at the same policy.
  const Effort allowed{std::isinf(effort.work) ? effort.work : 1e8, effort.stop};
  auto policy = exact::or_unknown(model, allowed, std::vector<Action>(), [&](exact::Meter& meter) {
    meter.expect(100 * static_cast<double>(model.outcomes().size()));
    return exact::by_goal_then_time(model, solution.policy, best, gamma, meter);
  });
  if (!policy.empty() || gamma == 1) return policy.empty() ? solution.policy : policy;
  exact::Meter meter(model, {.stop = effort.stop});
  return exact::Sweeper(exact::restricted(model, best, exact::pay_for_goals), 1, meter)
      .heading_policy();
}

}  // namespace qtab
