#pragma once

#include <string>
#include <string_view>

#include "qtab/exact/objective.h"
#include "qtab/worlds/world.h"

namespace qtab {

/// Actions by state, or probabilities by pair, in any form that `parse_table` reads. A CSV may also
/// have the columns `state` and `action`, and then `step` or `probability`. Faults are `InputError`
/// and name the place.
FixedPolicy parse_policy(std::string_view bytes, const std::string& name, const World& world,
                         const Objective& objective);
FixedPolicy read_policy(const std::string& path, const World& world, const Objective& objective);

/// Makes action numbers of a list whose entries may be those or, where the labels are numbers too,
/// labels. Throws `InputError` if both readings fit and differ.
void settle_listed_actions(const World& world, std::span<double> entries);

/// The columns `state`, `action` and `value`, by label, after `step` within a horizon.
std::string policy_csv(const World& world, const Valuation& valuation);

}  // namespace qtab
