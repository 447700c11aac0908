#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace qtab {

/// Its enumerators, such as `Algorithm::kSarsa`, come from `qtab/algorithms/registry.h`, and
/// further values from `qtab::rule`.
enum class Algorithm;

enum class Exploration { kEpsilonGreedy, kSoftmax, kUcb };
enum class Ties { kRandom, kFirst };
enum class Period { kEpisode, kStep };

/// H in the falling step size, unless a world has long routes.
inline constexpr double kUsualAlphaVisits = 100;

/// The most settings that an algorithm can declare for itself.
inline constexpr std::size_t kMaxParameters = 8;

/// Everything that decides a run. `all_settings()` gives each one's range and meaning.
struct Settings {
  Algorithm algorithm = {};  ///< Q-learning.
  std::optional<double> alpha = {};
  std::optional<double> alpha_visits = {};
  double alpha_power = 1;
  double alpha_decay = 1;
  double alpha_min = 0;
  double gamma = 0.99;
  Exploration exploration = Exploration::kEpsilonGreedy;
  double epsilon = 0.07;
  double epsilon_decay = 1;
  double epsilon_min = 0;
  std::optional<std::uint64_t> epsilon_linear = {};
  Period epsilon_per = Period::kEpisode;
  double temperature = 0.1;
  double ucb_c = 1;
  std::optional<double> q_init = {};
  Ties ties = Ties::kRandom;
  std::uint64_t n_step = 4;
  double lambda = 0.9;
  double trace_cutoff = 1e-4;
  std::uint64_t planning_steps = 5;
  double priority_threshold = 0;
  std::optional<std::uint64_t> episodes = {};
  std::optional<std::uint64_t> steps = {};
  std::optional<std::uint64_t> max_steps = {};
  std::uint64_t seed = 0;
  /// By name, the settings that an algorithm declares for itself and that have no member above.
  std::map<std::string, double, std::less<>> parameters = {};

  bool operator==(const Settings&) const = default;
};

}  // namespace qtab
