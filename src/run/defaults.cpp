#include "qtab/run/defaults.h"

#include <algorithm>
#include <cmath>

namespace qtab {

Outline outline_of(const Model& model) {
  return {model.states(),
          model.actions(),
          model.reward_bounds(),
          model.own_step_limit(),
          model.branching() > 1 || model.noisy(),
          model.outcomes().size()};
}

double optimistic_value(const Outline& world, double gamma, std::uint64_t max_steps) {
  if (!world.rewards) return 0;
  const double each_step = std::max(world.rewards->continuing, 0.0);
  const double last_step = std::max(world.rewards->ending, 0.0);
  const double bound = gamma < 1 ? std::max(each_step / (1 - gamma), last_step)
                                 : each_step * static_cast<double>(max_steps) + last_step;
  return std::min(bound, kMaxMagnitude) + 0.0;
}

std::uint64_t default_budget(const Outline& world) {
  const std::uint64_t pairs = std::uint64_t{world.states} * world.actions;
  if (!world.stochastic) return std::clamp<std::uint64_t>(2'000 * pairs, 100'000, 3'000'000);
  // A few hundred visits let optimism wear off and values spread along a route of certain moves.
  if (!*world.stochastic) return std::clamp<std::uint64_t>(2'000 * pairs, 200'000, 300'000'000);
  // Chance hides near ties, the more so on long routes. The ceiling keeps a run to a few seconds,
  // though steps slow down as a world outgrows the caches.
  const double wanted = std::max(8e3 * pairs * std::sqrt(pairs), 8e6);
  const double ceiling = 3.6e9 / std::cbrt(std::max<double>(world.outcomes, 3'000));
  return 1'000'000 * static_cast<std::uint64_t>(std::min(wanted, ceiling) / 1e6);
}

Settings resolve(Settings settings, const Outline& world) {
  check_size(world.states, world.actions);
  if (!settings.max_steps) {
    settings.max_steps = world.step_limit.value_or(default_step_limit(world.states));
  }
  check_settings(settings);
  check_episodes_fit(settings, world.states);
  if (!settings.q_init) {
    settings.q_init = optimistic_value(world, settings.gamma, *settings.max_steps);
  }
  *settings.q_init += 0.0;
  if (!settings.episodes && !settings.steps) settings.steps = default_budget(world);
  return settings;
}

}  // namespace qtab
