#pragma once

#include <string>

#include "qtab/exact/evaluation.h"
#include "qtab/run/run.h"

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
                        std::uint64_t max_steps, const Effort& effort = {});

}  // namespace qtab
