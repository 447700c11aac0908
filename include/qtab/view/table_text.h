#pragma once

#include <functional>

#include "qtab/run/run.h"
#include "qtab/view/text.h"

namespace qtab {

/// The states in which an agent can act; the first `most` of them. See `states_to_show`.
std::vector<State> acting_states(const World& world, std::size_t most = kMaxStates,
                                 bool everywhere = false);

/// Rows of a Q-table, with a dash where a move is not allowed and a star on each marked pair.
std::string table_text(const World& world, std::span<const double> q, std::span<const State> states,
                       const std::function<bool(std::size_t pair)>& marked = {});

/// The values on the map where they fit, and the table, cut short if it has over `most` rows.
std::string values_and_table_text(const World& world, std::span<const double> q, std::size_t most,
                                  const Palette& palette, bool everywhere = false);

/// One state: each action's learned and exact value, its visits and where it leads.
std::string state_text(const Run& run, std::span<const double> exact, State state,
                       const Palette& palette);

}  // namespace qtab
