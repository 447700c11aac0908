#pragma once

#include "qtab/diagnose/diagnosis.h"
#include "qtab/run/train.h"
#include "qtab/view/verdict_text.h"

namespace qtab {

/// The world's name, options and size.
std::string world_heading(const World& world, const Palette& palette);
/// That, and the run's full effective settings.
std::string run_heading(const Run& run, const Palette& palette);

/// What `train` shows under its heading: totals, the learning curve, the policy and the verdict.
std::string training_text(const Run& run, const Training& training, const Evaluation& evaluation,
                          const Palette& palette);
std::string solution_text(const World& world, const ExactAnswer& answer, const Settings& settings,
                          const Palette& palette);
/// The policy, unless it is the random one, and the verdict.
std::string evaluation_text(const World& world, const Evaluation& evaluation,
                            const Settings& settings, const Palette& palette);

std::string warning_text(const Warning& warning, const Palette& palette);

}  // namespace qtab
