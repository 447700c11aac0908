#pragma once

#include <vector>

#include "exact/chain.h"
#include "qtab/exact/objective.h"

namespace qtab::exact {

/// The policy's table for this step.
AnyPolicy at_step(const Model& model, const FixedPolicy& policy, std::uint64_t step);

/// Checks a user's policy, and gives it the first allowed action wherever it has no proper choice.
/// Returns those places, [step][state]; none if there are none. Throws `PairError` if it comes to
/// one from a start.
std::vector<bool> fill_gaps(const Model& model, FixedPolicy& policy, const Objective& objective);

/// Makes a stationary policy's values `kUnknown` in the states from which it can come to a gap.
void forget_beyond(const Model& model, const AnyPolicy& policy, const std::vector<bool>& gaps,
                   std::span<double> values, Meter& meter);

}  // namespace qtab::exact
