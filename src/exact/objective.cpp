#include "qtab/exact/objective.h"

#include <fmt/format.h>

#include <algorithm>

#include "exact/backup.h"
#include "exact/chain_solver.h"
#include "exact/fixed_policy.h"
#include "exact/newton.h"
#include "qtab/exact/judge.h"

namespace qtab::exact {
namespace {

/// One step of backward induction: each state's best value, and the first action that has it.
void choose_best(const Model& model, double gamma, const double* later, double* values,
                 Action* policy) {
  std::vector<double> row(model.actions());
  for (State state = 0; state < model.states(); ++state) {
    double best = kForbidden;
    for (std::size_t action = 0; action < row.size(); ++action) {
      const std::size_t pair = model.pair(state, 0) + action;
      row[action] =
          model.outcomes(pair).empty() ? kForbidden : action_value(model, pair, gamma, later);
      best = std::max(best, row[action]);
    }
    if (best == kForbidden) continue;
    const double tied = best - tie_tolerance(1) * std::abs(best);
    policy[state] = Action(
        std::find_if(row.begin(), row.end(), [&](double q) { return q >= tied; }) - row.begin());
    values[state] = best;
  }
}

/// Calls `back_up(step, the next step's values, this step's)` from the last step to the first.
void induce(const Model& model, Valuation& valuation, const auto& back_up) {
  const std::uint64_t horizon = *valuation.objective.horizon;
  const std::vector<double> nothing(model.states());
  valuation.values.resize(horizon * model.states());
  for (std::uint64_t step = horizon; step-- > 0;) {
    double* values = &valuation.values[step * model.states()];
    back_up(step, step + 1 == horizon ? nothing.data() : values + model.states(), values);
  }
}

void follow_to_horizon(const Model& model, Valuation& valuation, const std::vector<bool>& gaps,
                       Meter& meter) {
  const double gamma = valuation.objective.discount();
  induce(model, valuation, [&](std::uint64_t step, const double* later, double* values) {
    const AnyPolicy policy = at_step(model, valuation.policy, step);
    for (State state = 0; state < model.states(); ++state) {
      for_each_choice(model, policy, state, [&](std::size_t pair, double chance) {
        meter.spend(model.outcomes(pair).size());
        values[state] += chance * action_value(model, pair, gamma, later);
      });
      if (!gaps.empty() && gaps[(step * model.states() + state) % gaps.size()]) {
        values[state] = kUnknown;
      }
    }
  });
}

/// Of a policy or, if that is null, of the best one.
void find_gain_and_bias(const Model& model, const AnyPolicy* policy, Valuation& valuation,
                        Meter& meter) {
  NewtonAnswer found = newton_values(model, policy, 1, meter);
  LongRun run{std::vector(found.values.size(), found.gain), std::move(found.values)};
  if (run.bias.empty() && policy == nullptr) {
    found.policy = best_in_the_long_run(model, run, meter);
  } else if (run.bias.empty()) {
    Chain chain(model);
    chain.follow_everywhere(*policy, meter);
    ChainSolver solver(chain);
    solver.prepare(meter);
    solver.undiscounted(chain.reward, run);
  }
  if (policy == nullptr) valuation.policy.actions = std::move(found.policy);
  valuation.gains = std::move(run.gain);
  valuation.values = std::move(run.bias);
}

Valuation with_start_value(const Model& model, Valuation valuation) {
  if (!valuation.objective.average) {
    valuation.value = start_value(model, valuation);
    return valuation;
  }
  Balance gain;
  for (const Start& start : model.starts()) {
    gain.add(start.probability * valuation.gains[start.state]);
  }
  valuation.value = gain.net();
  return valuation;
}

}  // namespace
}  // namespace qtab::exact

namespace qtab {

void Objective::check(const Model& model) const {
  if (average && (horizon || gamma.value_or(1) != 1)) {
    throw InputError(mention("average") + " weighs all steps alike, for ever, so it takes no " +
                     mention(horizon ? "horizon" : "gamma"));
  }
  if (!(discount() >= 0 && discount() <= 1)) {
    throw InputError(mention("gamma") + fmt::format(" must be from 0 to 1, not {}", discount()));
  }
  const std::uint64_t longest = kMaxStagedValues / model.states();
  if (horizon && (*horizon == 0 || *horizon > longest)) {
    throw InputError(
        mention("horizon") +
        fmt::format(" must be from 1 to {} in a world of {} states, not {}. For a task "
                    "that goes on, try ",
                    longest, model.states(), *horizon) +
        mention("average", "true"));
  }
}

double start_value(const Model& model, const Valuation& valuation) {
  return exact::from_starts(model,
                            [&](std::size_t, State state) { return valuation.values[state]; });
}

Valuation solve(const Model& model, const Objective& objective, const Effort& effort) {
  objective.check(model);
  Valuation best{objective};
  if (objective.discounted()) {
    Solution solution = solve_exactly(model, objective.discount(), effort);
    return {objective, solution.value, optimal_values(solution), {}, {std::move(solution.policy)}};
  }
  return exact::or_unknown(model, effort, best, [&](exact::Meter& meter) {
    if (objective.average) {
      exact::find_gain_and_bias(model, nullptr, best, meter);
    } else {
      meter.spend(static_cast<double>(*objective.horizon * model.outcomes().size()));
      best.policy.actions.assign(*objective.horizon * model.states(), kNoAction);
      exact::induce(model, best, [&](std::uint64_t step, const double* later, double* values) {
        meter.poll();
        exact::choose_best(model, objective.discount(), later, values,
                           &best.policy.actions[step * model.states()]);
      });
    }
    return exact::with_start_value(model, std::move(best));
  });
}

Valuation evaluate(const Model& model, FixedPolicy policy, const Objective& objective,
                   const Effort& effort) {
  objective.check(model);
  const std::vector<bool> gaps = exact::fill_gaps(model, policy, objective);
  Valuation found{.objective = objective, .policy = std::move(policy)};
  const exact::AnyPolicy table = exact::at_step(model, found.policy, 0);
  const bool known = exact::or_unknown(model, effort, false, [&](exact::Meter& meter) {
    if (objective.horizon) {
      exact::follow_to_horizon(model, found, gaps, meter);
      return true;
    }
    if (objective.average) {
      exact::find_gain_and_bias(model, &table, found, meter);
    } else {
      found.values = exact::policy_values(model, table, objective.discount(), meter);
    }
    for (auto* values : {&found.values, &found.gains}) {
      if (!gaps.empty() && !values->empty())
        exact::forget_beyond(model, table, gaps, *values, meter);
    }
    return true;
  });
  for (std::size_t place = 0; place < gaps.size(); ++place) {
    auto& [actions, probabilities] = found.policy;
    if (gaps[place] && !actions.empty()) actions[place] = kNoAction;
    if (gaps[place] && actions.empty())
      std::fill_n(&probabilities[place * model.actions()], model.actions(), 0);
  }
  if (!known) {
    found.values.assign(objective.horizon.value_or(1) * model.states(), kUnknown);
    if (objective.average) found.gains = found.values;
    return found;
  }
  found = exact::with_start_value(model, std::move(found));
  if (objective.discounted() && std::isnan(found.value)) {
    // The totals from the starts may be unbounded or swing for ever, and yet cancel.
    found.value = Judge(model).score(found.policy, objective.discount(), 0, effort).value;
  }
  return found;
}

std::vector<double> action_values(const Model& model, const Valuation& valuation,
                                  std::uint64_t step) {
  const Objective& objective = valuation.objective;
  const std::vector<double> nothing(objective.horizon == step + 1 ? model.states() : 0);
  const double* later = !nothing.empty()    ? nothing.data()
                        : objective.horizon ? &valuation.values.at((step + 1) * model.states())
                                            : valuation.values.data();
  const auto [least, most] = std::minmax_element(valuation.gains.begin(), valuation.gains.end());
  const bool gains_differ = objective.average && *least != *most;
  std::vector<double> q(model.pairs(), kForbidden);
  for (State state = 0; state < model.states(); ++state) {
    const double gain = objective.average ? valuation.gains[state] : 0;
    for (auto pair = model.pair(state, 0); pair < model.pair(state + 1, 0); ++pair) {
      if (model.outcomes(pair).empty()) continue;
      const bool may_lose =
          gains_differ || (gain != 0 && model.reward_bounds().ending != kForbidden);
      if (may_lose && exact::Expectation{gain, std::abs(gain)}.beats(
                          exact::backup(model, pair, 1, valuation.gains, 0), 1e-10)) {
        continue;
      }
      q[pair] = exact::action_value(model, pair, objective.discount(), later) - gain;
    }
  }
  return q;
}

}  // namespace qtab
