#pragma once

#include "qtab/sweep/plan.h"

namespace qtab {

/// One word for a POSIX shell, printable.
std::string shell_word(std::string_view word);

/// Python's spelling of a setting: max_steps=100, ties='random'.
std::string as_keyword(const Mention& setting);

/// What gives the same result again: a command, or a Python call if no name opens the world.
struct Recipe {
  std::vector<std::string> words;  ///< In groups that belong on one line.
  bool in_python = false;

  /// Whether it leaves the world to a variable, which `kPythonRecipeNote` explains.
  bool needs_note() const { return in_python && words.front().find("(world") != std::string::npos; }
  std::string text() const;
};
inline constexpr const char* kPythonRecipeNote =
    "# `world` is the model or environment, with its keywords as before";

/// `world` is null if there is no model.
Recipe train_recipe(const World* world, const Settings& settings);
Recipe sweep_recipe(const World* world, const SweepPlan& plan);

/// "name=value" for each setting that has an effect, but for those left out.
std::vector<std::string> settings_words(const Settings& settings,
                                        std::span<const Setting* const> left_out = {});

}  // namespace qtab
