#pragma once

// Reading a row: anything with `size()` and `[action]`, where actions that are not allowed
// hold `kForbidden`. Nothing here branches on a value.

#include <limits>

#include "qtab/learn/detail/random.h"
#include "qtab/model/model.h"

namespace qtab {

/// Every allowed action's value is at least this.
inline constexpr double kLowestAllowed = std::numeric_limits<double>::lowest();

template <class Real>
struct Pick {
  decltype(to_bits(std::declval<Real>())) action;
  Real value;
};

template <class Row>
QTAB_INLINE auto best_value(const Row& row) {
  auto best = row[0];
  for (std::size_t a = 1; a < row.size(); ++a) best = larger(best, row[a]);
  return best;
}

template <class Row, class Real>
QTAB_INLINE auto count_at_least(const Row& row, Real threshold) {
  decltype(to_bits(threshold)) count = 0U;
  for (std::size_t a = 0; a < row.size(); ++a) count = count_if(count, row[a] >= threshold);
  return count;
}

/// Of the actions worth at least `threshold`, the one with `skipped` others before it.
template <class Row, class Real, class Word>
QTAB_INLINE Pick<Real> nth_at_least(const Row& row, Real threshold, Word skipped) {
  Pick<Real> pick{0U, row[0]};
  Word passed = 0U;
  const Word wanted = skipped + 1U;
  for (std::size_t a = 1; a < row.size(); ++a) {
    passed = count_if(passed, row[a - 1] >= threshold);
    const auto further = passed < wanted;
    pick = {count_if(pick.action, further), where(further, row[a], pick.value)};
  }
  return pick;
}

/// The lowest-numbered of the best.
QTAB_INLINE auto best_action(const auto& row) {
  const auto best = best_value(row);
  return nth_at_least(row, best, decltype(to_bits(best))(0U)).action;
}

template <class Row, class Word>
QTAB_INLINE auto value_of(const Row& row, Word action) {
  auto value = row[0];
  for (std::size_t a = 1; a < row.size(); ++a) value = where(action == a, row[a], value);
  return value;
}

template <class Real>
struct RowView {
  const Real* values;
  std::size_t count;

  QTAB_INLINE std::size_t size() const { return count; }
  QTAB_INLINE const Real& operator[](std::size_t a) const { return values[a]; }
};

}  // namespace qtab
