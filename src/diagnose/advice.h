#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "qtab/algorithms/registry.h"
#include "qtab/diagnose/diagnosis.h"

namespace qtab {

/// A policy that succeeds less often than this hardly ever arrives.
inline constexpr double kRareSuccess = 0.05;

inline std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

/// Both changes; where they name the same setting, the first's.
inline Assignments joined(Assignments first, const Assignments& second) {
  for (const auto& change : second) {
    const auto same = [&](const auto& other) { return other.first == change.first; };
    if (std::none_of(first.begin(), first.end(), same)) first.push_back(change);
  }
  return first;
}

/// A warning whose message ends with the settings to change.
inline Warning advise(std::string code, const std::string& evidence, Assignments advice) {
  Message changes;
  std::vector<std::string> dropped;
  for (const auto& [name, value] : advice) {
    if (value == "auto") {
      dropped.push_back(name);
    } else {
      changes += " " + mention(name, value);
    }
  }
  for (std::size_t i = 0; i < dropped.size(); ++i) {
    const char* without = changes.text.empty() ? " it without " : ", without ";
    changes += (i == 0 ? without : i + 1 < dropped.size() ? ", " : " or ") + mention(dropped[i]);
  }
  return {std::move(code), evidence + " Try" + changes + ".", std::move(advice)};
}

inline Warning not_judged() {
  return {"not-judged",
          "In a world this large, some exact figures would take far longer than the work asked "
          "for. Add " +
              mention("exact", "true") + " to wait for them."};
}

inline bool has(const std::vector<Warning>& warnings, std::string_view code) {
  return std::any_of(warnings.begin(), warnings.end(),
                     [&](const Warning& warning) { return warning.code == code; });
}

/// The first of 0.99, 0.999, … above `gamma` whose horizon covers this many steps.
inline double patient_gamma(double gamma, std::uint64_t steps) {
  double horizon = 100;
  while (horizon < 1e9 && (horizon < steps || (horizon - 1) / horizon <= gamma)) horizon *= 10;
  return (horizon - 1) / horizon;
}

/// An exploration rate that is enough for most worlds.
inline constexpr double kAmpleEpsilon = 0.1;

inline Assignments ample_exploring(const Run& run) {
  const bool fell = run.state.progress.epsilon < run.settings.epsilon;
  return {{fell ? "epsilon_min" : "epsilon", to_text(kAmpleEpsilon)}};
}

/// Whether an ε-greedy run always took the first of tied actions, and many are still tied.
std::optional<Warning> first_index_ties(const Run& run);

/// Whether the run learns the values of a policy that still explores, at this ε.
inline bool learns_to_explore(const Settings& settings, double epsilon) {
  return traits_of(settings.algorithm).on_policy &&
         (settings.exploration != Exploration::kEpsilonGreedy || epsilon > 0.01);
}

inline std::string on_policy_words(const Settings& settings) {
  return fmt::format(
      "By design, {} learns what is best for an agent that goes on exploring. Where a "
      "stray move is costly, that is a safer policy than the optimal one.",
      traits_of(settings.algorithm).name);
}

}  // namespace qtab
