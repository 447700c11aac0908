#include "qtab/model/model.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "qtab/model/errors.h"

namespace qtab {

void check_size(std::size_t states, std::size_t actions) {
  if (states == 0 || actions == 0) throw InputError("a world needs a state and an action");
  if (states > kMaxStates || actions > kMaxActions || states * actions > kMaxPairs) {
    throw InputError(fmt::format(
        "{} states and {} actions are past the limits ({} states, {} actions, {} pairs)", states,
        actions, kMaxStates, kMaxActions, kMaxPairs));
  }
}

std::uint64_t default_step_limit(std::size_t states) {
  return std::max<std::uint64_t>(1000, 4 * std::uint64_t{states});
}

std::uint64_t step_limit(const Model& model) {
  return model.own_step_limit().value_or(default_step_limit(model.states()));
}

std::vector<bool> reachable_states(const Model& model) {
  std::vector<bool> reached(model.states());
  for (const Start& start : model.starts()) reached[start.state] = true;
  // Going through the states in order reads the model in order; only steps back need a stack.
  std::vector<State> behind;
  for (State front = 0; front < model.states(); ++front) {
    if (reached[front]) behind.push_back(front);
    while (!behind.empty()) {
      const std::size_t first = model.pair(behind.back(), 0);
      behind.pop_back();
      for (auto i = model.offsets()[first]; i < model.offsets()[first + model.actions()]; ++i) {
        const Outcome outcome = model.outcomes()[i];
        if (reached[outcome.next] || model.effect(outcome).terminated) continue;
        reached[outcome.next] = true;
        if (outcome.next < front) behind.push_back(outcome.next);
      }
    }
  }
  return reached;
}

Reach reach_of(const Model& model) {
  Reach reach;
  std::vector<bool> seen(model.states());
  std::vector<State> found;
  for (const Start& start : model.starts()) {
    seen[start.state] = true;
    found.push_back(start.state);
  }
  for (std::size_t done = 0; done < found.size(); ++reach.depth) {
    for (const std::size_t level_end = found.size(); done < level_end; ++done) {
      const std::size_t first = model.pair(found[done], 0);
      for (std::size_t pair = first; pair < first + model.actions(); ++pair) {
        reach.pairs += model.outcomes(pair).empty() ? 0 : 1;
        bool goes_on = false;
        bool fails = false;
        for (const Outcome outcome : model.outcomes(pair)) {
          const Effect& effect = model.effect(outcome);
          double& bound = effect.terminated ? reach.rewards.ending : reach.rewards.continuing;
          bound = std::max(bound, effect.reward);
          reach.lowest_reward = std::min(reach.lowest_reward, effect.reward);
          if (effect.terminated) {
            fails |= effect.reward <= 0;
            if (effect.reward > 0) reach.least_prize = std::min(reach.least_prize, effect.reward);
            continue;
          }
          goes_on = true;
          if (seen[outcome.next]) continue;
          seen[outcome.next] = true;
          found.push_back(outcome.next);
        }
        reach.risky |= goes_on && fails;
      }
    }
  }
  return reach;
}

bool same_dynamics(const Model& a, const Model& b) {
  const auto same = [](auto left, auto right, const auto& equal) {
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), equal);
  };
  return a.actions() == b.actions() && same(a.offsets(), b.offsets(), std::equal_to()) &&
         same(a.outcomes(), b.outcomes(),
              [&](Outcome x, Outcome y) {
                return x.next == y.next && a.effect(x) == b.effect(y);
              }) &&
         same(a.starts(), b.starts(), [](const Start& x, const Start& y) {
           return x.state == y.state && x.probability == y.probability;
         });
}

void greedy_policy(const double* values, std::size_t actions, std::size_t stride,
                   std::span<Action> policy) {
  for (Action& chosen : policy) {
    double best = kForbidden;
    Action action = kNoAction;
    for (std::size_t a = 0; a < actions; ++a) {
      action = values[a] > best ? static_cast<Action>(a) : action;
      best = values[a] > best ? values[a] : best;
    }
    chosen = action;
    values += stride;
  }
}

std::vector<Action> greedy_policy(std::span<const double> values, std::size_t actions) {
  std::vector<Action> policy(values.size() / actions);
  greedy_policy(values.data(), actions, actions, policy);
  return policy;
}

}  // namespace qtab
