#pragma once

// The verdict in words, the same in the terminal, on a page and in Python.

#include "qtab/exact/evaluation.h"
#include "qtab/learn/settings.h"
#include "qtab/view/text.h"
#include "qtab/worlds/world.h"

namespace qtab {

/// How far the policy's value is from the optimum's.
std::string gap_sentence(const Evaluation& evaluation);
/// The verdict, why it is so, and which states it covers.
std::string verdict_sentence(const Evaluation& evaluation);
/// Empty unless some other policy earns more within the step limit than the optimal one does.
std::string best_return_sentence(const Optimum& optimal, const Settings& settings);

/// The policy's exact figures beside the optimal policy's, and those sentences.
std::string verdict_text(const World& world, const Evaluation& evaluation, const Settings& settings,
                         const Palette& palette);

}  // namespace qtab
