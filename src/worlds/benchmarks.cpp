#include "worlds/benchmarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "qtab/model/builder.h"
#include "worlds/dice.h"

namespace qtab {
namespace {

std::vector<std::string> numbered_actions(std::size_t count) {
  std::vector<std::string> names(count);
  for (std::size_t action = 0; action < count; ++action) names[action] = fmt::format("a{}", action);
  return names;
}

}  // namespace

World river_swim() {
  constexpr State kLast = 5;
  ModelBuilder builder(kLast + 1, 2);
  for (State state = 0; state <= kLast; ++state) {
    builder.add(state, 0, state == 0 ? 0 : state - 1, {1, state == 0 ? 0.005 : 0});
    const double reward = state == kLast ? 1 : 0;
    if (state < kLast) builder.add(state, 1, state + 1, {state == 0 ? 0.6 : 0.35});
    builder.add(state, 1, state, {state == 0 ? 0.4 : 0.6, reward});
    if (state > 0) builder.add(state, 1, state - 1, {state == kLast ? 0.4 : 0.05, reward});
  }
  builder.set_step_limit(20);
  return {.name = {}, .model = std::move(builder).build(), .action_names = {"left", "right"}};
}

World deep_sea(std::size_t size, std::uint64_t seed) {
  ModelBuilder builder(size * size, 2);
  Dice dice(seed);
  std::vector<std::string> names;
  for (State state = 0; state < size * size; ++state) {
    const std::size_t row = state / size;
    const std::size_t column = state % size;
    const std::size_t rightwards = dice.below(2);
    const bool ends = row + 1 == size;
    for (std::size_t action = 0; action < 2; ++action) {
      const bool right = action == rightwards;
      const bool treasure = right && column + 1 == size;
      const std::size_t to =
          right ? std::min(column + 1, size - 1) : std::max<std::size_t>(column, 1) - 1;
      builder.add(state, Action(action), ends ? state : (row + 1) * size + to,
                  {1, (treasure ? 1 : 0) - (right ? 0.01 / size : 0), ends, ends && treasure});
    }
    names.push_back(fmt::format("({}, {})", row, column));
  }
  builder.set_step_limit(size);
  return {.name = {},
          .model = std::move(builder).build(),
          .state_names = std::move(names),
          .action_names = numbered_actions(2)};
}

World garnet(std::size_t states, std::size_t actions, std::size_t branching, std::uint64_t seed) {
  ModelBuilder builder(states, actions);
  if (branching > states || branching > kMaxOutcomes / (states * actions)) {
    throw InputError(fmt::format("option branching can be at most {} here, not {}",
                                 std::min(states, kMaxOutcomes / (states * actions)), branching));
  }
  Dice dice(seed);
  std::vector<double> rewards(states * actions);
  for (double& reward : rewards) reward = 1 - dice.fraction();
  // The best pays 1 whatever the seed, so that default settings do not change with it.
  const double best = *std::max_element(rewards.begin(), rewards.end());
  std::vector<State> successors(states);
  std::iota(successors.begin(), successors.end(), 0);
  std::vector<double> cuts(branching + 1);
  for (std::size_t pair = 0; pair < rewards.size(); ++pair) {
    for (double& cut : cuts) cut = dice.fraction();
    cuts.front() = 0;
    cuts.back() = 1;
    std::sort(cuts.begin(), cuts.end());
    for (std::size_t i = 0; i < branching; ++i) {
      std::swap(successors[i], successors[i + dice.below(states - i)]);
      builder.add(pair / actions, Action(pair % actions), successors[i],
                  {cuts[i + 1] - cuts[i], rewards[pair] / best});
    }
  }
  for (State state = 0; state < states; ++state) builder.add_start(state, 1.0 / states);
  return {
      .name = {}, .model = std::move(builder).build(), .action_names = numbered_actions(actions)};
}

}  // namespace qtab
