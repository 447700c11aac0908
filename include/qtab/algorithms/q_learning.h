#pragma once

#include "qtab/algorithms/algorithm.h"

namespace qtab {

/// Learns towards the next state's best action, whichever is then taken (Watkins, 1989).
struct QLearning {
  static constexpr Traits kTraits{.name = "q-learning"};

  QTAB_INLINE static auto future(const auto& t) { return best_value(t.next_q); }
};

}  // namespace qtab
