#pragma once

#include "qtab/algorithms/algorithm.h"

namespace qtab {

/// Maxmin Q-learning with three estimates, which no built-in rule has.
struct Maxmin {
  static constexpr Traits kTraits{.name = "maxmin", .uses_coin = true, .estimates = 3};

  QTAB_INLINE static auto estimate_to_update(const auto& t) {
    return below(t.coin(), decltype(t.coin())(3U));
  }
  QTAB_INLINE static auto future(const auto& t) { return best_value(t.next_q); }
  QTAB_INLINE static auto combined(const auto* values) {
    const auto lower = where(values[0] < values[1], values[0], values[1]);
    return where(values[2] < lower, values[2], lower);
  }
};

}  // namespace qtab
