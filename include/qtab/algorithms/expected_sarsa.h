#pragma once

#include "qtab/algorithms/algorithm.h"

namespace qtab {

/// Learns towards the mean value of the next choice (van Seijen and others, 2009).
struct ExpectedSarsa {
  static constexpr Traits kTraits{.name = "expected-sarsa", .on_policy = true, .scans_row = true};

  QTAB_INLINE static auto future(const auto& t) { return t.expected_next_q(); }
};

}  // namespace qtab
