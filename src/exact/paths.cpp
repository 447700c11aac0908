#include "qtab/exact/paths.h"

#include <algorithm>
#include <cmath>
#include <queue>

#include "exact/chain_solver.h"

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

bool is_likeliest(const Model& model, std::span<const Outcome> outcomes, Outcome outcome) {
  const double chance = model.effect(outcome).probability * (1 + 1e-9);
  return std::all_of(outcomes.begin(), outcomes.end(),
                     [&](Outcome other) { return model.effect(other).probability <= chance; });
}

Route route_into_loop(const Model& model, std::span<const Action> policy, State state) {
  Route route{{state}, Route::End::kLoop};
  std::vector<bool> seen(model.states());
  while (!seen[state]) {
    seen[state] = true;
    const auto outcomes = model.outcomes(state, policy[state]);
    const Outcome outcome = *std::find_if(outcomes.begin(), outcomes.end(), [&](Outcome each) {
      return is_likeliest(model, outcomes, each);
    });
    route.chance *= merged_probability(model, outcomes, outcome);
    route.states.push_back(state = outcome.next);
  }
  return route;
}

struct Ways {
  std::optional<Route> to_goal;
  std::optional<Route> to_other_end;
};

// Dijkstra's algorithm.
Ways likeliest_ways(const Model& model, std::span<const Action> policy, State start, bool lucky) {
  std::vector<Arrival> arrivals(model.states());
  Arrival at_goal;
  Arrival at_other_end;
  using Entry = std::pair<double, State>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> frontier;
  arrivals[start].cost = 0;
  frontier.emplace(0, start);
  while (!frontier.empty() && frontier.top().first < std::max(at_goal.cost, at_other_end.cost)) {
    const auto [cost, state] = frontier.top();
    frontier.pop();
    if (cost > arrivals[state].cost) continue;
    const auto outcomes = exact::chosen_outcomes(model, policy, state);
    for (const Outcome outcome : outcomes) {
      if (!lucky && !is_likeliest(model, outcomes, outcome)) continue;
      const Effect& effect = model.effect(outcome);
      const double total = cost - std::log(merged_probability(model, outcomes, outcome));
      Arrival& at_end = effect.goal ? at_goal : at_other_end;
      Arrival& best = effect.terminated ? at_end : arrivals[outcome.next];
      if (total >= best.cost) continue;
      best = {total, state, outcome.next};
      if (!effect.terminated) frontier.emplace(total, outcome.next);
    }
  }
  const auto route_to = [&](const Arrival& last, Route::End end) -> std::optional<Route> {
    if (last.from == exact::kNoNode) return {};
    Route route{{last.to}, end, std::exp(-last.cost), lucky};
    for (State state = last.from; state != exact::kNoNode; state = arrivals[state].from) {
      route.states.push_back(state);
    }
    std::reverse(route.states.begin(), route.states.end());
    return route;
  };
  return {route_to(at_goal, Route::End::kGoal), route_to(at_other_end, Route::End::kEnded)};
}

/// With no step limit. A page asks at every frame, so a large world's is unknown.
double chance_of_a_goal(const Model& model, std::span<const Action> policy) {
  constexpr std::size_t kMostOutcomes = 20'000;
  if (model.outcomes().size() > kMostOutcomes) return kUnknown;
  exact::Meter meter;
  exact::Chain chain(model);
  chain.follow_from_starts({.actions = policy}, meter);
  exact::ChainSolver solver(chain);
  exact::LongRun run;
  solver.prepare(meter);
  solver.undiscounted(chain.goal, run);
  return run.start_value(model, [](std::size_t node, State) { return node; });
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

std::vector<State> states_reached(const Model& model, std::span<const Action> policy) {
  exact::Meter meter;
  exact::Chain chain(model);
  chain.follow_from_starts({.actions = policy}, meter);
  return std::move(chain.states);
}

Route typical_route(const Model& model, std::span<const Action> policy, double success) {
  const auto starts = model.starts();
  const auto rarer = [](const Start& a, const Start& b) { return a.probability < b.probability; };
  const State start = std::max_element(starts.begin(), starts.end(), rarer)->state;
  const Ways ways = likeliest_ways(model, policy, start, false);
  const bool is_plain =
      model.branching() == 1 || !model.names_goals() || (ways.to_goal && !ways.to_other_end);
  if (!is_plain && (std::isnan(success) ? chance_of_a_goal(model, policy) : success) >= 0.5) {
    const auto wins =
        ways.to_goal ? ways.to_goal : likeliest_ways(model, policy, start, true).to_goal;
    if (wins) return *wins;
  }
  if (ways.to_other_end) return *ways.to_other_end;
  return ways.to_goal ? *ways.to_goal : route_into_loop(model, policy, start);
}

}  // namespace qtab
