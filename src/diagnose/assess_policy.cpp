// Judging a policy that no run of ours need have learned.

#include <fmt/format.h>

#include <cmath>

#include "qtab/diagnose/diagnosis.h"
#include "qtab/offline/caution.h"

namespace qtab {
namespace {

/// A table's policy takes the first of its tied actions, and another of them may do far better.
std::optional<Warning> tied_actions(const Model& model, std::span<const double> q,
                                    const Evaluation& evaluation, double gamma,
                                    std::uint64_t max_steps, const Effort& effort) {
  if (evaluation.verdict != Verdict::kShort || q.empty()) return {};
  std::vector<Action> policy = evaluation.policy;
  const std::vector<bool> reachable = reachable_states(model);
  std::size_t changed = 0;
  for (State state = 0; state < model.states(); ++state) {
    const Action optimal = evaluation.solution.policy[state];
    if (!reachable[state] || optimal == policy[state]) continue;
    const double best = q[model.pair(state, policy[state])];
    if (best - q[model.pair(state, optimal)] > 1e-10 * std::abs(best)) continue;
    policy[state] = optimal;
    ++changed;
  }
  if (changed == 0 ||
      evaluation.optimal.shortfall(Judge(model).score(policy, gamma, max_steps, effort)).any())
    return {};
  return Warning{
      "tied-actions",
      fmt::format(
          "Tied actions cause this shortfall: the greedy policy takes the first of them, but an "
          "optimal choice is among them. It differs in {} state{}, and solve shows it.",
          changed, changed == 1 ? "" : "s")};
}

/// Where to look for the optimum that a policy is set beside.
std::shared_ptr<const World> world_for(const World& world, const FixedPolicy& policy,
                                       const Objective& objective, const StopFlag* stop) {
  const std::shared_ptr<const World> borrowed(std::shared_ptr<void>(), &world);
  return cautious(borrowed, for_objective(objective, {.kept = &policy, .stop = stop}));
}

}  // namespace

Assessment assess_table(const World& world, std::span<const double> q, double gamma,
                        std::uint64_t max_steps, const Effort& effort,
                        std::span<const double> visits) {
  if (world.log) {
    const auto trusted =
        world_for(world, {greedy_policy(q, world.model.actions())}, {gamma}, effort.stop);
    return assess_table(*trusted,
                        q.empty() ? std::vector<double>() : masked_table(trusted->model, q), gamma,
                        max_steps, effort, visits);
  }
  Assessment assessment{evaluate(world.model, q, gamma, max_steps, effort, visits), {}};
  assessment.estimated = world.logged_steps > 0;
  assessment.warnings = diagnose_policy(world, assessment, gamma, max_steps, effort);
  if (auto ties = tied_actions(world.model, q, assessment, gamma, max_steps, effort))
    assessment.warnings.push_back(std::move(*ties));
  return assessment;
}

Valuation value_policy(const World& world, FixedPolicy policy, const Objective& objective,
                       const Effort& effort) {
  try {
    return evaluate(world.model, std::move(policy), objective, effort);
  } catch (const PairError& fault) {
    world.refuse(fault);
  }
}

Assessment assess_policy(const World& world, const Valuation& valued, std::uint64_t max_steps,
                         const Effort& effort, const Effort& for_optimum) {
  const auto trusted = world_for(world, valued.policy, valued.objective, effort.stop);
  Assessment assessment{evaluate(trusted->model, valued, max_steps, effort, for_optimum), {}};
  assessment.estimated = world.logged_steps > 0;
  assessment.warnings =
      diagnose_policy(*trusted, assessment, valued.objective.discount(), max_steps, effort);
  return assessment;
}

Comparison compare_policy(const World& world, Valuation valued, const Effort& effort) {
  const auto trusted = world_for(world, valued.policy, valued.objective, effort.stop);
  return compare(trusted->model, std::move(valued), effort);
}

}  // namespace qtab
