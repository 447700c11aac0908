#include "qtab/run/defaults.h"

#include <algorithm>
#include <cmath>

#include "qtab/algorithms/registry.h"
#include "qtab/run/setting_table.h"

namespace qtab {
namespace {

/// For an algorithm that plans each episode, whose steps cost far more and teach far more.
void resolve_planning(Settings& settings, const Outline& world) {
  constexpr std::uint64_t kMostPairs = 1'000'000;
  const std::uint64_t pairs = std::uint64_t{world.states} * world.actions;
  if (pairs > kMostPairs) {
    throw InputError(std::string(traits_of(settings.algorithm).name) +
                     " plans over the whole world in each episode, so it takes at most a million "
                     "pairs of state and action, not " +
                     std::to_string(pairs));
  }
  if (!settings.episodes && !settings.steps)
    settings.steps = std::max<std::uint64_t>(500 * pairs, 100'000);
  if (!world.rewards || value_in(settings, kRewardScale) > 0) return;
  const double greatest = std::max(world.rewards->continuing, world.rewards->ending);
  if (std::isfinite(greatest) && greatest != 0) {
    settings.parameters[std::string(kRewardScale.name)] = std::abs(greatest);
  }
}

}  // namespace

Outline outline_of(const Model& model) {
  const Reach reach = reach_of(model);
  return {model.states(),
          model.actions(),
          reach.rewards,
          model.own_step_limit(),
          model.branching() > 1 || model.noisy(),
          model.outcomes().size(),
          reach.pairs,
          reach.depth,
          reach.risky && reach.rewards.continuing <= 0 && reach.least_prize < reach.rewards.ending};
}

double optimistic_value(const Outline& world, double gamma, std::uint64_t max_steps) {
  if (!world.rewards) return 0;
  const double each_step = std::max(world.rewards->continuing, 0.0);
  const double last_step = std::max(world.rewards->ending, 0.0);
  const double bound = gamma < 1 ? std::max(each_step / (1 - gamma), last_step)
                                 : each_step * static_cast<double>(max_steps) + last_step;
  return std::min(bound, kMaxMagnitude) + 0.0;
}

// Optimism wears off by one step of a route with each full update of its pairs, so the step size
// must stay large for about as many visits as the route is long. Certain moves make no noise to
// average out, so there it can stay large for longer.
StepSizeFall default_step_size(const Outline& world) {
  // But at a step size near 1, one unlucky fall wipes out the optimism of a risky route, and a
  // small safe prize then holds the agent for good. So there it falls early, and slowly later on.
  if (world.lures) return {1, 0.6};
  const auto depth = static_cast<double>(world.depth);
  const double factor = world.stochastic.value_or(true) ? 1 : std::min(depth / 10, 10.0);
  return {std::max(kUsualAlphaVisits, std::floor(factor * depth)), 1};
}

std::uint64_t default_budget(const Outline& world) {
  const std::uint64_t pairs = std::uint64_t{world.states} * world.actions;
  if (world.grows) return 1'000'000;
  if (!world.stochastic) return std::clamp<std::uint64_t>(2'000 * pairs, 100'000, 3'000'000);
  const std::uint64_t to_spread = world.reachable_pairs * world.depth;
  // A few hundred visits let optimism wear off and values spread along a route of certain moves.
  if (!*world.stochastic) {
    return std::clamp<std::uint64_t>(std::max(2'000 * pairs, 2 * to_spread), 200'000, 300'000'000);
  }
  // Chance hides near ties, the more so on long routes. The ceiling keeps a run to a few seconds,
  // though steps slow down as a world outgrows the caches.
  const double wanted = std::max(8e3 * pairs * std::sqrt(pairs), 8e6);
  const double ceiling = 3.6e9 / std::cbrt(std::max<double>(world.outcomes, 3'000));
  const double for_long_routes = std::min(60.0 * to_spread, 3 * ceiling);
  const double steps = std::max(std::min(wanted, ceiling), for_long_routes);
  return 1'000'000 * static_cast<std::uint64_t>(steps / 1e6);
}

double likely_steps(const Settings& settings) {
  return std::min<double>(settings.steps.value_or(kMaxCount),
                          100.0 * settings.episodes.value_or(kMaxCount));
}

bool tunes_step_size(const Settings& settings) {
  return settings.alpha || settings.alpha_power != 1 || settings.alpha_decay != 1 ||
         settings.alpha_min != 0;
}

Settings resolve(Settings settings, const Outline& world) {
  check_size(world.states, world.actions);
  if (!settings.max_steps) {
    settings.max_steps = world.step_limit.value_or(default_step_limit(world.states));
  }
  check_settings(settings);
  check_episodes_fit(settings, world.states);
  const bool plans = traits_of(settings.algorithm).plans;
  if (plans) resolve_planning(settings, world);
  if (!settings.episodes && !settings.steps) settings.steps = default_budget(world);
  const bool step_size_given = settings.alpha_visits || tunes_step_size(settings);
  // Optimism takes time to wear off, so a short run would only lose by a survey.
  const bool long_enough = 10 * likely_steps(settings) >= default_budget(world);
  if (!world.stochastic && !step_size_given && !settings.q_init && long_enough && !plans)
    return settings;
  if (!step_size_given) {
    const StepSizeFall fall = default_step_size(world);
    settings.alpha_visits = fall.visits;
    settings.alpha_power = fall.power;
  }
  if (!settings.alpha_visits) settings.alpha_visits = kUsualAlphaVisits;
  if (!settings.q_init) {
    settings.q_init = optimistic_value(world, settings.gamma, *settings.max_steps);
  }
  *settings.q_init += 0.0;
  return settings;
}

}  // namespace qtab
