#include "offline/evidence.h"

#include <algorithm>
#include <cmath>

#include "qtab/offline/caution.h"
#include "qtab/worlds/parse.h"

namespace qtab::offline {
namespace {

std::uint64_t scrambled(std::uint64_t bits) {
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
  return bits >> 32;
}

Targets::Spread spread_of(Steps steps, const auto& figure) {
  constexpr std::size_t kMostSampled = 20'000;
  std::vector<double> sample;
  for (std::size_t i = 0; i < steps.size(); i += steps.size() / kMostSampled + 1) {
    sample.push_back(figure(steps[i]));
  }
  std::sort(sample.begin(), sample.end());
  const std::size_t twentieth = sample.size() / 20;
  return {sample[twentieth], sample[sample.size() / 2], sample[sample.size() - 1 - twentieth]};
}

}  // namespace

double caution_for(const World& world, std::optional<double> given) {
  if (given && !(*given >= 0 && *given <= kMaxCaution)) {
    throw InputError(mention("caution") + " must be " + number_range(0, kMaxCaution));
  }
  double caution = kUsualCaution;
  for (const auto& [name, value] : world.options) {
    if (name == "caution") caution = parse_number("option caution", value, 0, kMaxCaution);
  }
  return given.value_or(caution);
}

bool is_held_out(Steps of_pair, std::size_t index) {
  const std::size_t first = index / 4 * 4;
  const std::size_t size = std::min<std::size_t>(of_pair.size() - first, 4);
  // Not a fixed place, since a log may repeat itself.
  const std::uint64_t key = std::uint64_t{of_pair[0].state} << 38 ^ std::uint64_t(of_pair[0].action)
                                                                        << 22;
  return size > 1 && first + scrambled(key + first + 1) % size == index;
}

Targets::Targets(const World& world, double gamma, std::span<const double> values)
    : gamma_(gamma), values_(values), acted_in_(world.model.states()) {
  const Steps steps = world.log->steps;
  for (const LoggedStep& step : steps) acted_in_[step.state] = true;
  if (values.empty()) return;
  of_states = spread_of(steps, [&](const LoggedStep& step) { return values[step.state]; });
  of_steps = spread_of(steps, [&](const LoggedStep& step) { return of(step); });
}

double Targets::of(const LoggedStep& step) const {
  if (step.terminated || values_.empty()) return step.reward;
  return step.reward + gamma_ * (is_lost(step) ? of_states.middle : values_[step.next]);
}

double Targets::squares(Steps steps) const {
  const double first = of(steps[0]);
  double sum = 0;
  double squared = 0;
  for (const LoggedStep& step : steps) {
    const double difference = of(step) - first;
    sum += difference;
    squared += difference * difference;
  }
  return std::max(squared - sum * sum / static_cast<double>(steps.size()), 0.0);
}

double Targets::variance(Steps steps, double usual) const {
  constexpr double kBorrowedSteps = 4;
  return (squares(steps) + kBorrowedSteps * usual) /
         (static_cast<double>(steps.size()) - 1 + kBorrowedSteps);
}

template <bool kByAction>
Noise Targets::noise(Steps steps) const {
  // One step's worth of the targets' whole spread stands in where no pair was tried twice.
  double sum = (of_steps.high - of_steps.low) * (of_steps.high - of_steps.low) / 4;
  double freedom = 1;
  // Missing a rare prize is no loss, so a freak must also be far from what most steps pay.
  const double usual = spread_of(steps, [](const LoggedStep& step) { return step.reward; }).middle;
  double lowest = 0;
  double highest = 0;
  for_each_run<kByAction>(steps, [&](Steps run) {
    sum += squares(run);
    freedom += static_cast<double>(run.size()) - 1;
    double mean = 0;
    for (const LoggedStep& step : run) mean += step.reward;
    mean /= static_cast<double>(run.size());
    for (const LoggedStep& step : run) {
      lowest = std::min(lowest, step.reward - std::min(mean, usual));
      highest = std::max(highest, step.reward - std::max(mean, usual));
    }
  });
  const double variance = sum / freedom;
  // Normal noise hardly ever passes five deviations.
  const auto beyond = [&](double size) {
    return std::sqrt(std::max(size * size - 25 * variance, 0.0));
  };
  return {variance, beyond(lowest), beyond(highest)};
}

template Noise Targets::noise<false>(Steps) const;
template Noise Targets::noise<true>(Steps) const;

double novelty(const World& world) {
  double found = 1;
  double chances = 1;
  for_each_run<true>(world.log->steps, [&](Steps steps) {
    found += static_cast<double>(world.model.outcomes(steps[0].state, steps[0].action).size()) - 1;
    // The harmonic sum, in steps that have the same bits everywhere.
    for (std::size_t seen = 1; seen < steps.size(); ++seen)
      chances += 1 / static_cast<double>(seen);
  });
  return std::min(found / chances, 1.0);
}

ModelBuilder builder_like(const Model& model, std::size_t actions) {
  ModelBuilder builder(model.states(), actions);
  for (const Start& start : model.starts()) builder.add_start(start.state, start.probability);
  return builder;
}

Model chain_of(const World& world, const Targets& targets, double lost_value,
               const std::function<void(Steps, std::vector<LoggedStep>&)>& select) {
  ModelBuilder builder = builder_like(world.model, 1);
  std::vector<LoggedStep> chosen;
  for_each_run<false>(world.log->steps, [&](Steps steps) {
    chosen.clear();
    select(steps, chosen);
    for (LoggedStep& step : chosen) {
      if (!targets.is_lost(step)) continue;
      step.terminated = true;
      step.reward = std::clamp(step.reward + lost_value, -kMaxMagnitude, kMaxMagnitude);
    }
    add_pooled(builder, 0, chosen);
  });
  return std::move(builder).build();
}

}  // namespace qtab::offline
