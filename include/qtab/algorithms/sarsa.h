#pragma once

#include "qtab/algorithms/algorithm.h"

namespace qtab {

/// Learns towards the value of the action that is taken next (Rummery and Niranjan, 1994).
struct Sarsa {
  static constexpr Traits kTraits{.name = "sarsa", .on_policy = true, .uses_next_action = true};

  QTAB_INLINE static auto future(const auto& t) { return value_of(t.next_q, t.next_action()); }
};

}  // namespace qtab
