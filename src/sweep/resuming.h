#pragma once

#include "qtab/sweep/sweep.h"

namespace qtab {

/// Makes the first and last earlier run of each world and algorithm again, since their figures
/// alone do not tell the world, the window or a rule's code. Throws `InputError` if one comes out
/// differently.
void check_earlier_runs(const SweepPlan& plan, const Runner& runner, const SweepOptions& options);

/// Throws `InputError` if an earlier run's value does not fit its gap and the optimum.
void check_gap(const RunFigures& run, const Optimum& optimal, const SweepPlan& plan);

/// The plan with just those runs chosen that the options' earlier ones do not cover.
SweepPlan what_is_left(SweepPlan plan, const SweepOptions& options);

}  // namespace qtab
