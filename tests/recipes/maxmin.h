#pragma once

#include "qtab/algorithms/algorithm.h"

namespace qtab {

/// Maxmin Q-learning with three estimates, which no built-in rule has. Its `future` is the best
/// value, by way of the operators that no built-in rule uses.
struct Maxmin {
  static constexpr Traits kTraits{.name = "maxmin", .uses_coin = true, .estimates = 3};

  QTAB_INLINE static auto estimate_to_update(const auto& t) {
    return below(t.coin(), decltype(t.coin())(3U));
  }
  QTAB_INLINE static auto future(const auto& t) {
    auto future = -best_value(t.next_q);
    future += 0.0;
    return where(future > 0.0 || future <= 0.0, -future, future);
  }
  QTAB_INLINE static auto combined(const auto* values) {
    return smaller(smaller(values[0], values[1]), values[2]);
  }
};

}  // namespace qtab
