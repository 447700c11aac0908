#pragma once

#include <string>

#include "qtab/exact/evaluation.h"
#include "qtab/run/rollouts.h"

namespace qtab {

struct Warning {
  Warning(std::string code, Message words, Assignments advice = {})
      : code(std::move(code)),
        message(std::move(words.text)),
        mentions(std::move(words.mentions)),
        advice(std::move(advice)) {}

  std::string code;
  std::string message;            ///< The evidence and what to change, in plain words.
  std::vector<Mention> mentions;  ///< The settings that `message` names.
  Assignments advice;             ///< The same change, for programs.

  std::string spelled(const Spelling& spelling) const {
    return respelled(message, mentions, spelling);
  }
};

/// What keeps even the best policy from the goal. `success` is any policy's known success: where
/// it is good, there is nothing to look for.
std::vector<Warning> diagnose_world(const World& world, const ExactAnswer& answer, double gamma,
                                    std::uint64_t max_steps, double success, const Effort& effort);

/// The same for a world's own optimal policy.
std::vector<Warning> diagnose_solution(const World& world, const ExactAnswer& answer, double gamma,
                                       std::uint64_t max_steps, const Effort& effort);

/// That, and what is wrong with a policy, however it was made.
std::vector<Warning> diagnose_policy(const World& world, const Evaluation& evaluation, double gamma,
                                     std::uint64_t max_steps, const Effort& effort);

/// That, and why a run fell short. A healthy run has no warning.
std::vector<Warning> diagnose(const Run& run, const Evaluation& evaluation, const Effort& effort);

/// A warning for each setting that was given but has no effect in any cell.
std::vector<Warning> unused_settings(std::span<const std::string> given,
                                     std::span<const Settings> cells);

struct Assessment : Evaluation {
  std::vector<Warning> warnings;
};

/// Judges and diagnoses a run in a world.
Assessment assess(const Run& run, const Effort& effort = {});

/// Judges and diagnoses a table that holds `kForbidden` where it must; if empty, the random policy.
Assessment assess_table(const World& world, std::span<const double> q, double gamma,
                        std::uint64_t max_steps, const Effort& effort = {},
                        std::span<const double> visits = {});

/// `evaluate`, with the world's names in any fault.
Valuation value_policy(const World& world, FixedPolicy policy, const Objective& objective,
                       const Effort& effort = {});

/// Judges and diagnoses a discounted policy that has been valued. `for_optimum` limits the solving.
/// Here and below, the optimum of a log's world is the cautious one.
Assessment assess_policy(const World& world, const Valuation& valued, std::uint64_t max_steps,
                         const Effort& effort, const Effort& for_optimum);

/// The same for any objective, by the value alone.
Comparison compare_policy(const World& world, Valuation valued, const Effort& effort = {});

/// For a horizon or the average reward.
std::vector<Warning> diagnose_valuation(const World& world, const Comparison* comparison = nullptr);

/// What a simulator's steps have shown of its rewards: without a model, all that is known of them.
struct Sightings {
  double lowest = kMaxMagnitude;
  double highest = -kMaxMagnitude;
  std::optional<double> best_ending = {};  ///< The most that a terminated step paid.

  void note(const Transition& step) {
    lowest = std::min(lowest, step.reward);
    highest = std::max(highest, step.reward);
    if (step.terminated) best_ending = std::max(best_ending.value_or(step.reward), step.reward);
  }
};

/// Why a run in a simulator fell short, where that is plain without a model. `rollouts` may be
/// empty.
std::vector<Warning> diagnose_stepped(const Run& run, const Sightings& seen,
                                      const Rollouts& rollouts);

/// The same for a table from anywhere. If its policy loops, random moves look for a better ending.
std::vector<Warning> diagnose_stepped(const Table& table, const RolloutWorld& world,
                                      const Settings& resolved_settings, const Rollouts& rollouts,
                                      std::span<const std::string> state_names = {});

}  // namespace qtab
