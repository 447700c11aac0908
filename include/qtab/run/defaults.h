#pragma once

#include <optional>

#include "qtab/learn/settings.h"
#include "qtab/model/model.h"

namespace qtab {

/// All that a learner may know of a world beforehand.
struct Outline {
  std::size_t states;
  std::size_t actions;
  std::optional<RewardBounds> rewards = {};
  std::optional<std::uint64_t> step_limit = {};
  /// Whether a move can have several outcomes. Unknown for a simulator, whose steps cost more.
  std::optional<bool> stochastic = {};
  std::size_t outcomes = 0;
  std::size_t reachable_pairs = 0;
  std::uint64_t depth = 0;  ///< See `Reach`; 0 if it is unknown.
  /// Whether only endings pay, some less than others, and a move can fail and end the episode.
  bool lures = false;
  bool grows =
      false;  ///< Whether `states` are only the first of many that a simulator will number.
};

Outline outline_of(const Model& model);

/// Checks the settings, and fills in the step limit, the step size, the first value and the budget.
/// For a simulator it may leave the middle two to a survey; see `qtab/run/survey.h`.
Settings resolve(Settings settings, const Outline& world);

/// The most steps of an episode that an algorithm may keep in memory.
std::uint64_t longest_kept_episode(std::size_t states);
/// Throws `InputError` if the algorithm would have to keep more, within the step limit.
void check_episodes_fit(const Settings& settings, std::size_t states);

/// A finite first value that no true value exceeds; 0 if the rewards are unknown.
double optimistic_value(const Outline& world, double gamma, std::uint64_t max_steps);

/// Whether the settings shape the step size by more than H, which then defaults to the usual one.
bool tunes_step_size(const Settings& settings);

/// H and P in the falling step size, (H / (H + visits))^P.
struct StepSizeFall {
  double visits;
  double power;
};
StepSizeFall default_step_size(const Outline& world);

/// A rough guess at a run's steps.
double likely_steps(const Settings& settings);

/// The steps of a run that is given no budget.
std::uint64_t default_budget(const Outline& world);

}  // namespace qtab
