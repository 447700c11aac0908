#pragma once

#include "qtab/sweep/plan.h"

namespace qtab {

/// One word for a POSIX shell, printable.
std::string shell_word(std::string_view word);

/// Commands that give the same result again, as groups of words that belong on one line.
std::vector<std::string> train_command(const World& world, const Settings& settings,
                                       std::string_view verb = "train");
std::vector<std::string> sweep_command(const World& world, const SweepPlan& plan);

/// "name=value" for each setting that has an effect, but for those left out.
std::vector<std::string> settings_words(const Settings& settings,
                                        std::span<const Setting* const> left_out = {});

}  // namespace qtab
