#include "qtab/model/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "model/huge_pages.h"
#include "qtab/model/errors.h"

namespace qtab {
namespace {

constexpr std::size_t kManyEffects = 1 << 15;
constexpr double kSumTolerance = 1e-6;
// Sums this close to 1 are left alone, so that a model that is rebuilt keeps its bits.
constexpr double kRoundingError = 1e-12;

bool sums_to_one(double sum) { return std::abs(sum - 1) <= kSumTolerance + kRoundingError; }

}  // namespace

ModelBuilder::ModelBuilder(std::size_t states, std::size_t actions)
    : recent_effects_(states * actions < 4000 ? 1 << 10 : 1 << 14) {
  check_size(states, actions);
  model_.states_ = states;
  model_.actions_ = actions;
  reserve_huge(model_.offsets_, states * actions + 1);
}

void ModelBuilder::reserve(std::size_t outcomes) {
  reserve_huge(model_.outcomes_, std::min(outcomes, kMaxOutcomes));
}

void ModelBuilder::resize(std::size_t states, std::size_t actions) {
  check_size(states, actions);
  model_.states_ = states;
  if (states >= 1000) recent_effects_.resize(1 << 14);
  const std::size_t before = std::exchange(model_.actions_, actions);
  auto& offsets = model_.offsets_;
  if (before == actions || offsets.empty()) return;
  std::vector<std::uint32_t> moved;
  for (std::size_t pair = 0; pair < offsets.size(); ++pair) {
    if (pair % before < actions)
      moved.resize(pair / before * actions + pair % before + 1, offsets[pair]);
  }
  offsets = std::move(moved);
}

void ModelBuilder::redirect(std::size_t outcome, State next) {
  if (next >= model_.states_)
    throw InputError(fmt::format("{} is not a state of this world", next));
  model_.outcomes_.at(outcome).next = next;
}

void ModelBuilder::end_at_dead_ends() { ends_at_dead_ends_ = true; }

void ModelBuilder::refuse(const char* cause, double value) const {
  const std::size_t pair = model_.offsets_.size() - 1;
  throw PairError(pair / model_.actions_, static_cast<Action>(pair % model_.actions_),
                  fmt::format(fmt::runtime(cause), value));
}

void ModelBuilder::add(State state, Action action, std::int64_t next, const Effect& effect) {
  auto& offsets = model_.offsets_;
  const std::size_t pair = model_.pair(state, action);
  if (state >= model_.states_ || static_cast<std::size_t>(action) >= model_.actions_ ||
      pair + 1 < offsets.size()) {
    throw InputError(fmt::format("state {}, action {} is out of range or order", state, action));
  }
  if (pair >= offsets.size()) {
    close_pair();
    while (offsets.size() <= pair) offsets.push_back(model_.outcomes_.size());
    pair_open_ = true;
  }
  if (!(effect.probability >= 0)) refuse("probability {} is not from 0 to 1", effect.probability);
  if (static_cast<std::uint64_t>(next) >= model_.states_) {
    refuse("successor {} is not a state of this world", next);
  }
  if (effect.probability == 0) return;
  if (model_.outcomes_.size() == kMaxOutcomes)
    refuse("past the limit of {} outcomes", kMaxOutcomes);
  pair_probability_ += effect.probability;
  model_.outcomes_.push_back({static_cast<State>(next), effect_index(effect)});
}

// A small cache shares the few effects of a grid without a map that grows with a random MDP.
std::uint32_t ModelBuilder::effect_index(const Effect& effect) {
  const std::uint64_t key = std::bit_cast<std::uint64_t>(effect.probability) +
                            std::rotr(std::bit_cast<std::uint64_t>(effect.reward), 29) +
                            (effect.terminated ? 1U << 20 : 0U) + (effect.goal ? 1U << 21 : 0U);
  std::uint32_t& recent =
      recent_effects_[(key * 0x9e3779b97f4a7c15 >> 50) & (recent_effects_.size() - 1)];
  auto& effects = model_.effects_;
  if (recent < effects.size() && effects[recent] == effect) return recent;

  if (!(std::abs(effect.reward) <= kMaxMagnitude)) {
    refuse("reward {} is not a number from -1e100 to 1e100", effect.reward);
  }
  if (!(effect.noise >= 0 && effect.noise <= kMaxMagnitude)) {
    refuse("reward noise {} is not a number from 0 to 1e100", effect.noise);
  }
  if (effect.goal && !effect.terminated) refuse("a goal must end the episode", 0);
  double& bound =
      effect.terminated ? model_.reward_bounds_.ending : model_.reward_bounds_.continuing;
  bound = std::max(bound, effect.reward);
  model_.names_goals_ |= effect.goal;
  model_.noisy_ |= effect.noise > 0;
  // Where outcomes share little, this spares copying most of the model several times over.
  if (effects.size() == kManyEffects)
    reserve_huge(effects,
                 model_.outcomes_.capacity() / model_.outcomes_.size() * kManyEffects * 5 / 4);
  effects.push_back(effect);
  return recent = effects.size() - 1;
}

void ModelBuilder::close_pair() {
  if (!pair_open_) return;
  const double sum = pair_probability_;
  if (!sums_to_one(sum)) refuse("probabilities sum to {:.9g}, not 1", sum);
  const auto outcomes = std::span(model_.outcomes_).subspan(model_.offsets_.back());
  if (std::abs(sum - 1) > kRoundingError) {
    for (Outcome& outcome : outcomes) {
      Effect scaled = model_.effect(outcome);
      scaled.probability /= sum;
      outcome.effect = effect_index(scaled);
    }
  }
  model_.branching_ = std::max(model_.branching_, outcomes.size());
  pair_probability_ = 0;
  pair_open_ = false;
}

void ModelBuilder::add_start(std::int64_t state, double probability) {
  if (static_cast<std::uint64_t>(state) >= model_.states_) {
    throw InputError(fmt::format("start {} is not a state of this world", state));
  }
  if (!(probability >= 0)) {
    throw PairError(state, kNoAction,
                    fmt::format("start probability {} is not from 0 to 1", probability));
  }
  starts_given_ = true;
  if (probability > 0) model_.starts_.push_back({static_cast<State>(state), probability});
}

void ModelBuilder::set_step_limit(std::uint64_t steps) {
  if (steps == 0 || steps > kMaxCount) {
    throw InputError(fmt::format("the step limit must be from 1 to 1e15, not {}", steps));
  }
  model_.own_step_limit_ = steps;
}

void ModelBuilder::name_goals() { model_.names_goals_ = true; }

void ModelBuilder::merge_starts() {
  if (!starts_given_) add_start(0, 1);
  std::stable_sort(model_.starts_.begin(), model_.starts_.end(),
                   [](const Start& a, const Start& b) { return a.state < b.state; });
  std::vector<Start> merged;
  double sum = 0;
  for (const Start& start : model_.starts_) {
    if (merged.empty() || merged.back().state != start.state) merged.push_back({start.state, 0});
    merged.back().probability += start.probability;
    sum += start.probability;
  }
  if (!sums_to_one(sum)) {
    throw InputError(fmt::format("start probabilities sum to {:.9g}, not 1", sum));
  }
  if (std::abs(sum - 1) > kRoundingError + 0x1p-52 * static_cast<double>(merged.size())) {
    for (Start& start : merged) start.probability /= sum;
  }
  model_.starts_ = std::move(merged);
}

void ModelBuilder::check_dead_ends() {
  const auto is_dead_end = [&](State state) {
    return model_.offsets_[model_.pair(state, 0)] == model_.offsets_[model_.pair(state + 1, 0)];
  };
  for (const Start& start : model_.starts_) {
    if (is_dead_end(start.state)) {
      throw PairError(start.state, kNoAction, "it is a start, but allows no action");
    }
  }
  bool any = false;
  for (State state = 0; state < model_.states_; ++state) any |= is_dead_end(state);
  bool closed = false;
  for (std::size_t i = 0; any && i < model_.outcomes_.size(); ++i) {
    Outcome& outcome = model_.outcomes_[i];
    if (!is_dead_end(outcome.next) || model_.effect(outcome).terminated) continue;
    if (!ends_at_dead_ends_) {
      const auto& offsets = model_.offsets_;
      const std::size_t pair =
          std::upper_bound(offsets.begin(), offsets.end(), i) - offsets.begin() - 1;
      throw PairError(pair / model_.actions_, static_cast<Action>(pair % model_.actions_),
                      fmt::format("leads to state {}, which allows no action, without ending the "
                                  "episode",
                                  outcome.next));
    }
    Effect ending = model_.effect(outcome);
    ending.terminated = closed = true;
    outcome.effect = effect_index(ending);
  }
  if (!closed) return;
  model_.reward_bounds_.continuing = kForbidden;
  for (const Outcome outcome : model_.outcomes_) {
    if (model_.effect(outcome).terminated) continue;
    double& bound = model_.reward_bounds_.continuing;
    bound = std::max(bound, model_.effect(outcome).reward);
  }
}

Model ModelBuilder::build() && {
  close_pair();
  model_.offsets_.resize(model_.pairs() + 1, model_.outcomes_.size());
  merge_starts();
  check_dead_ends();
  return std::move(model_);
}

}  // namespace qtab
