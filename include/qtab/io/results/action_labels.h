#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "qtab/diagnose/diagnosis.h"

namespace qtab {

/// Each action's place among a table's column labels, as people write them: `move_up`, `Q(s,up)`,
/// `N`, `^`, `a3`. Nothing unless every action has exactly one.
std::optional<std::vector<std::size_t>> match_actions(std::span<const std::string> labels,
                                                      const World& world);

/// How many labels hold an action's name, or another word for its direction.
std::size_t actions_named(std::span<const std::string> labels, const World& world);

/// Says that these labels were not matched, and which order was assumed.
Warning header_unmatched(std::span<const std::string> labels, const World& world);

}  // namespace qtab
