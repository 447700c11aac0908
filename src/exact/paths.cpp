#include "qtab/exact/paths.h"

#include <algorithm>
#include <cmath>
#include <queue>

#include "exact/components.h"

namespace qtab {
namespace {

// The chance of moving to the outcome's successor in the same way, repeats included.
double merged_probability(const Model& model, std::span<const Outcome> outcomes, Outcome like) {
  const Effect& wanted = model.effect(like);
  double sum = 0;
  for (const Outcome outcome : outcomes) {
    if (outcome.next != like.next) continue;
    const Effect& effect = model.effect(outcome);
    if (effect.terminated == wanted.terminated && effect.goal == wanted.goal) {
      sum += effect.probability;
    }
  }
  return std::min(sum, 1.0);
}

// The last step of a way. Its cost is minus the logarithm of the whole way's chance.
struct Arrival {
  double cost = std::numeric_limits<double>::infinity();
  State from = exact::kNoNode;
  State to = 0;
};

Route route_into_loop(const Model& model, std::span<const Action> policy, State state) {
  Route route{{state}, Route::End::kLoop};
  std::vector<bool> seen(model.states());
  while (!seen[state]) {
    seen[state] = true;
    const auto outcomes = model.outcomes(state, policy[state]);
    state =
        std::max_element(outcomes.begin(), outcomes.end(), [&](Outcome a, Outcome b) {
          return merged_probability(model, outcomes, a) < merged_probability(model, outcomes, b);
        })->next;
    route.states.push_back(state);
  }
  return route;
}

}  // namespace

std::optional<std::uint64_t> fewest_steps_to_goal(const Model& model) {
  std::vector<bool> seen(model.states());
  std::vector<State> level;
  std::vector<State> next_level;
  for (const Start& start : model.starts()) {
    seen[start.state] = true;
    level.push_back(start.state);
  }
  for (std::uint64_t steps = 1; !level.empty(); ++steps) {
    for (const State state : level) {
      for (const Outcome outcome : exact::all_outcomes(model, state)) {
        const Effect& effect = model.effect(outcome);
        if (effect.goal) return steps;
        if (effect.terminated || seen[outcome.next]) continue;
        seen[outcome.next] = true;
        next_level.push_back(outcome.next);
      }
    }
    level.swap(next_level);
    next_level.clear();
  }
  return std::nullopt;
}

std::vector<State> find_loop(const Model& model, std::span<const Action> policy) {
  exact::Meter meter;
  exact::Chain chain(model);
  chain.follow_from_starts({.actions = policy}, meter);
  exact::Components components;
  components.find(chain, meter);
  for (std::uint32_t component = 0; component < components.size(); ++component) {
    if (!components.is_closed(chain, component)) continue;
    std::vector<State> loop;
    for (const exact::Node node : components.members(component)) loop.push_back(chain.states[node]);
    return loop;
  }
  return {};
}

// Dijkstra's algorithm.
Route likeliest_route(const Model& model, std::span<const Action> policy) {
  const auto starts = model.starts();
  const State start =
      std::max_element(starts.begin(), starts.end(), [](const Start& a, const Start& b) {
        return a.probability < b.probability;
      })->state;
  std::vector<Arrival> arrivals(model.states());
  Arrival at_goal;
  Arrival at_other_end;
  using Entry = std::pair<double, State>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  arrivals[start].cost = 0;
  frontier.emplace(0, start);
  while (!frontier.empty() && frontier.top().first < at_goal.cost) {
    const auto [cost, state] = frontier.top();
    frontier.pop();
    if (cost > arrivals[state].cost) continue;
    const auto outcomes = exact::chosen_outcomes(model, policy, state);
    for (const Outcome outcome : outcomes) {
      const Effect& effect = model.effect(outcome);
      const double total = cost - std::log(merged_probability(model, outcomes, outcome));
      Arrival& at_end = effect.goal ? at_goal : at_other_end;
      Arrival& best = effect.terminated ? at_end : arrivals[outcome.next];
      if (total >= best.cost) continue;
      best = {total, state, outcome.next};
      if (!effect.terminated) frontier.emplace(total, outcome.next);
    }
  }

  const bool wins = at_goal.from != exact::kNoNode;
  const Arrival& last = wins ? at_goal : at_other_end;
  if (last.from == exact::kNoNode) return route_into_loop(model, policy, start);
  Route route{{last.to}, wins ? Route::End::kGoal : Route::End::kEnded};
  for (State state = last.from; state != exact::kNoNode; state = arrivals[state].from) {
    route.states.push_back(state);
  }
  std::reverse(route.states.begin(), route.states.end());
  return route;
}

}  // namespace qtab
