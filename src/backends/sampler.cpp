#include "backends/sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "model/huge_pages.h"

namespace qtab {
namespace {

constexpr std::uint64_t kCertain = 0xffffffff;
// Lanes load two words where they need one.
constexpr std::size_t kSlackWords = 1;

std::uint64_t threshold_of(double probability) {
  return std::min<std::uint64_t>(std::llround(std::max(probability, 0.0) * 0x1p32), kCertain);
}

struct AliasColumn {
  double share;  ///< Of its own outcome, once `pair_up` is done.
  std::uint32_t alias;
};

/// Vose's method. Shares come in as probability × count, and aliases as the columns themselves.
void pair_up(std::vector<AliasColumn>& columns, std::vector<std::uint32_t>& light) {
  light.clear();
  for (std::uint32_t i = 0; i < columns.size(); ++i) {
    if (columns[i].share < 1) light.push_back(i);
  }
  for (std::uint32_t heavy = 0; heavy < columns.size(); ++heavy) {
    if (columns[heavy].share < 1) continue;
    while (columns[heavy].share >= 1 && !light.empty()) {
      AliasColumn& filled = columns[light.back()];
      light.pop_back();
      filled.alias = heavy;
      columns[heavy].share -= 1 - filled.share;
    }
    if (columns[heavy].share < 1) light.push_back(heavy);
  }
}

/// Whether every pair can be given room for the most outcomes, which spares a step one look-up.
bool worth_padding(const Model& model) {
  return model.pairs() * model.branching() <= 2 * model.outcomes().size() + 100'000;
}

/// The outcomes of one pair, if every pair with several has the same probabilities.
std::optional<std::span<const Outcome>> shared_pattern(const Model& model) {
  if (model.branching() > Sampler::kMostShared || !worth_padding(model)) return {};
  const auto same_chance = [&](Outcome a, Outcome b) {
    return model.effect(a).probability == model.effect(b).probability;
  };
  std::span<const Outcome> pattern = model.outcomes().first(1);
  for (std::size_t pair = 0; pair < model.pairs() && model.branching() > 1; ++pair) {
    const auto outcomes = model.outcomes(pair);
    if (outcomes.size() <= 1) continue;
    if (pattern.size() == 1) pattern = outcomes;
    if (!std::equal(outcomes.begin(), outcomes.end(), pattern.begin(), pattern.end(),
                    same_chance)) {
      return {};
    }
  }
  return pattern;
}

}  // namespace

Sampler::Sampler(const Model& model) {
  if (const auto pattern = shared_pattern(model)) {
    lay_out_shared(model, *pattern);
  } else {
    lay_out_columns(model);
  }
  lay_out_starts(model);
  for (auto* words : {&moves_, &columns_, &starts_, &noise_}) {
    words->resize(words->size() + kSlackWords);
  }
  view.moves = moves_.data();
  view.columns = columns_.data();
  view.starts = starts_.data();
  view.noise = model.noisy() ? noise_.data() : nullptr;
  view.actions = model.actions();
  view.random = model.branching() > 1 || model.starts().size() > 1 || model.noisy();
}

void Sampler::add_move(const Model& model, Outcome outcome, std::uint64_t threshold) {
  const Effect& effect = model.effect(outcome);
  moves_.push_back(outcome.next | (effect.terminated ? kTerminated : 0) |
                   (effect.goal ? kGoal : 0) | threshold << 32);
  moves_.push_back(std::bit_cast<std::uint64_t>(effect.reward));
  if (model.noisy()) noise_.push_back(std::bit_cast<std::uint64_t>(effect.noise));
}

void Sampler::lay_out_shared(const Model& model, std::span<const Outcome> pattern) {
  view.shared = pattern.size();
  view.cumulative.fill(kCertain);
  double sum = 0;
  for (std::size_t i = 0; i + 1 < pattern.size(); ++i) {
    sum += model.effect(pattern[i]).probability;
    view.cumulative[i] = std::max<std::uint64_t>(threshold_of(sum), 1) - 1;
  }
  reserve_huge(moves_, 2 * model.pairs() * pattern.size() + kSlackWords);
  for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
    // Any real move will do for a pair that is never taken.
    const auto outcomes = model.outcomes(pair).empty() ? pattern : model.outcomes(pair);
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      add_move(model, outcomes[std::min(i, outcomes.size() - 1)], 0);
    }
  }
}

void Sampler::lay_out_columns(const Model& model) {
  view.width = worth_padding(model) ? model.branching() : 0;
  reserve_huge(moves_,
               4 * std::max(model.outcomes().size(), model.pairs() * view.width) + kSlackWords);
  std::vector<AliasColumn> columns;
  std::vector<std::uint32_t> light;
  for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
    auto outcomes = model.outcomes(pair);
    const std::size_t count = view.width > 0 ? view.width : outcomes.size();
    if (view.width == 0) columns_.push_back((count == 0 ? 0 : moves_.size() / 4) << 32 | count);
    if (outcomes.empty()) outcomes = model.outcomes().first(1);
    columns.clear();
    for (std::uint32_t i = 0; i < count; ++i) {
      const double chance = i < outcomes.size() ? model.effect(outcomes[i]).probability : 0;
      columns.push_back({chance * count, i});
    }
    pair_up(columns, light);
    for (std::size_t i = 0; i < count; ++i) {
      add_move(model, outcomes[std::min(i, outcomes.size() - 1)], threshold_of(columns[i].share));
      add_move(model, outcomes[std::min<std::size_t>(columns[i].alias, outcomes.size() - 1)], 0);
    }
  }
}

void Sampler::lay_out_starts(const Model& model) {
  const auto starts = model.starts();
  view.start_count = starts.size();
  view.even_starts = true;
  std::vector<AliasColumn> columns;
  std::vector<std::uint32_t> light;
  for (std::uint32_t i = 0; i < starts.size(); ++i) {
    columns.push_back({starts[i].probability * starts.size(), i});
    view.even_starts &= starts[i].probability == starts[0].probability;
  }
  pair_up(columns, light);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    starts_.push_back(starts[i].state | threshold_of(columns[i].share) << 32);
    starts_.push_back(starts[columns[i].alias].state);
  }
}

}  // namespace qtab
