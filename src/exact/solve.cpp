#include "qtab/exact/solve.h"

#include "exact/backup.h"
#include "exact/horizon.h"
#include "exact/powers.h"
#include "exact/walker.h"
#include "qtab/exact/judge.h"
#include "qtab/exact/paths.h"

namespace qtab::exact {
namespace {

enum class Aim { kReturn, kSuccess };

// Any search for the best policy reads the model several times before it can tell more.
void expect_a_search(const Model& model, const Meter& meter) {
  meter.expect(8 * static_cast<double>(model.outcomes().size()));
}

// The best that any policy can do with one more step to go.
template <Aim kAim>
class BestEpisode final : public Recurrence {
 public:
  BestEpisode(const Model& model, Meter& meter) : model_(model), meter_(meter) {
    const std::vector<bool> reachable = reachable_states(model);
    for (State state = 0; state < model.states(); ++state) {
      if (!reachable[state]) continue;
      states_.push_back(state);
      step_work += static_cast<double>(all_outcomes(model, state).size());
    }
    size = nodes = model.states();
    if (kAim == Aim::kReturn) cancelling = reachable_rewards(model).cancelling();
  }

  void step(const double* before, double* after) override {
    for (const State state : states_) {
      meter_.poll();
      double best = -kInfinity;
      for (std::size_t pair = model_.pair(state, 0); pair < model_.pair(state + 1, 0); ++pair) {
        best = std::max(best, change(state, pair, before));
      }
      const double value = before[state] + best;
      after[state] = std::abs(value) < kNegligible ? 0 : value;
    }
  }

  // Follows the greedy policy for 1, 2, 4, … steps, for as long as it stays greedy.
  std::uint64_t leap(std::vector<double>& values, std::uint64_t steps) override {
    policy_.resize(model_.states(), kNoAction);
    make_greedy(values);
    Chain chain(model_);
    chain.follow_everywhere({policy_}, meter_);
    Powers powers;
    powers.reset(chain, kAim == Aim::kReturn ? chain.reward : chain.goal);
    std::uint64_t taken = 0;
    for (std::uint64_t stride = 1; stride <= steps - taken; stride *= 2) {
      std::vector<double> trial = values;
      powers.apply(trial);
      if (make_greedy(trial)) break;
      values = std::move(trial);
      taken += stride;
      powers.square(meter_);
    }
    return taken;
  }

 private:
  // Summing differences keeps probabilities that add up to 1 only roughly from acting as a leak.
  double change(State state, std::size_t pair, const double* values) const {
    const auto outcomes = model_.outcomes(pair);
    double sum = outcomes.empty() ? -kInfinity : 0;
    for (const Outcome outcome : outcomes) {
      const Effect& effect = model_.effect(outcome);
      const double reward = kAim == Aim::kReturn ? effect.reward : effect.goal;
      const double future = values[outcome.next] * !effect.terminated;
      sum += effect.probability * (reward + (future - values[state]));
    }
    return sum;
  }

  // Says whether that changed the policy.
  bool make_greedy(std::span<const double> values) {
    bool changed = false;
    for (const State state : states_) {
      const auto merit = [&](Action action) {
        return action == kNoAction ? -kInfinity
                                   : change(state, model_.pair(state, action), values.data());
      };
      const double rounding = 64 * kEpsilon * (std::abs(values[state]) + cancelling);
      for (Action action = 0; action < static_cast<Action>(model_.actions()); ++action) {
        if (merit(action) <= merit(policy_[state]) + rounding) continue;
        policy_[state] = action;
        changed = true;
      }
    }
    return changed;
  }

  const Model& model_;
  Meter& meter_;
  std::vector<State> states_;
  std::vector<Action>
      policy_;  // kept between leaps, since vast values no longer tell actions apart
};

template <Aim kAim>
double best_by_induction(const Model& model, std::uint64_t max_steps, Meter& meter) {
  const auto fewest = fewest_steps_to_goal(model);
  const auto pays_elsewhere = [](const Effect& effect) {
    return !effect.goal && effect.reward != 0;
  };
  if (fewest.value_or(kMaxCount + 1) > max_steps &&
      (kAim == Aim::kSuccess ||
       std::none_of(model.effects().begin(), model.effects().end(), pays_elsewhere))) {
    return 0;
  }
  if (kAim == Aim::kSuccess && model.branching() == 1 && model.starts().size() == 1) return 1;
  BestEpisode<kAim> episode(model, meter);
  // News of a goal moves one step at a time.
  meter.expect(episode.step_work * static_cast<double>(std::min(max_steps, fewest.value_or(1))));
  Horizon horizon;
  const auto values = horizon.run(episode, max_steps, meter);
  return from_starts(model, [&](std::size_t, State state) { return values[state]; });
}

// In a deterministic world where only the last step can pay, the best way with no limit is best
// within it too, if it is short enough and beats playing for time. `kUnknown` otherwise.
double best_by_shortest_way(const Model& model, std::uint64_t max_steps, Meter& meter) {
  const double per_step = model.reward_bounds().continuing;
  if (model.branching() > 1 || per_step > 0) return kUnknown;
  const Solution best = solve_undiscounted(model, meter);
  for (const Start& start : model.starts()) {
    const double value = best.q[model.pair(start.state, best.policy[start.state])];
    if (!(value >= per_step * static_cast<double>(max_steps))) return kUnknown;
  }
  const double within = Walker(model).score(best.policy, 1, max_steps, meter).episode_return;
  return within >= best.value - 1e-12 * std::abs(best.value) ? within : kUnknown;
}

}  // namespace
}  // namespace qtab::exact

namespace qtab {

Solution solve_exactly(const Model& model, double gamma, const Effort& effort) {
  return exact::or_unknown(model, effort, Solution{}, [&](exact::Meter& meter) {
    exact::expect_a_search(model, meter);
    if (gamma < 1) return exact::solve_discounted(model, gamma, meter);
    Solution solution = exact::solve_undiscounted(model, meter);
    // The total from each start may swing for ever, and yet the swings cancel.
    if (std::isnan(solution.value)) solution.value = Judge(model).value(solution.policy, 1, effort);
    return solution;
  });
}

double best_return(const Model& model, std::uint64_t max_steps, const Effort& effort) {
  return exact::or_unknown(model, effort, kUnknown, [&](exact::Meter& meter) {
    exact::expect_a_search(model, meter);
    const double shortcut = exact::best_by_shortest_way(model, max_steps, meter);
    if (!std::isnan(shortcut)) return shortcut;
    return exact::best_by_induction<exact::Aim::kReturn>(model, max_steps, meter);
  });
}

double best_success(const Model& model, std::uint64_t max_steps, const Effort& effort) {
  if (!model.names_goals()) return kUnknown;
  return exact::or_unknown(model, effort, kUnknown, [&](exact::Meter& meter) {
    exact::expect_a_search(model, meter);
    return std::min(exact::best_by_induction<exact::Aim::kSuccess>(model, max_steps, meter), 1.0);
  });
}

}  // namespace qtab
