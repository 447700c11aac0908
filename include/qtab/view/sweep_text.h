#pragma once

#include "qtab/sweep/summary.h"
#include "qtab/view/figure_text.h"
#include "qtab/view/text.h"

namespace qtab {

/// "name=value" for each setting that all cells share.
std::vector<std::string> shared_settings(const SweepPlan& resolved_plan);
/// The world, and those settings.
std::string sweep_heading(const World* world, const SweepPlan& resolved_plan,
                          const Palette& palette);

/// When a run counts as short, and a caution with a space before it if there are few runs.
std::string shortfall_sentence(const Sweep& sweep);
std::string rough_sentence(const Sweep& sweep);

/// Whether the best cell stands clear of the rest, and how it did on fresh seeds.
std::vector<std::string> sweep_findings(const Sweep& sweep);

/// The ranked table with its intervals, the findings and any curves. `world` may be null.
std::string sweep_text(const World* world, const Sweep& sweep, const Palette& palette);

}  // namespace qtab
