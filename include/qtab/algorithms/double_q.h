#pragma once

#include "qtab/algorithms/algorithm.h"

namespace qtab {

/// Keeps two estimates. A coin picks one to update; it names the best next action, and the other
/// values that action, so that lucky errors are not taken for merit (van Hasselt, 2010).
struct DoubleQ {
  static constexpr Traits kTraits{
      .name = "double-q", .uses_coin = true, .estimates = 2, .acts_on = "the mean of Q1 and Q2"};

  QTAB_INLINE static auto estimate_to_update(const auto& t) { return shift_right<63>(t.coin()); }

  QTAB_INLINE static auto future(const auto& t) {
    const auto own = estimate_to_update(t);
    return value_of(t.next_estimate(own ^ 1U), best_action(t.next_estimate(own)));
  }

  QTAB_INLINE static auto combined(const auto* values) { return (values[0] + values[1]) * 0.5; }
};

}  // namespace qtab
