#pragma once

// NumPy's functions as a user's rule gets them, for one run or a vector of them. Unlike the
// engine's own, they must take any number and pass a NaN on.

#include "qtab/learn/detail/rows.h"

namespace qtab::rule_arithmetic {

inline constexpr double kInfinite = std::numeric_limits<double>::infinity();
inline constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
/// From here on every double is whole, so adding it rounds a smaller one into the low bits.
inline constexpr double kAllWhole = 0x1p52;

template <class Real>
QTAB_INLINE Real magnitude(Real x) {
  return from_bits(shift_right<1>(shift_left<1>(to_bits(x))));
}

QTAB_INLINE auto is_number(auto x) { return x <= kInfinite; }

template <class Real>
QTAB_INLINE Real greater_of(Real a, Real b) {
  return where(is_number(a), where(a > b, a, b), a);
}

template <class Real>
QTAB_INLINE Real lesser_of(Real a, Real b) {
  return where(is_number(a), where(a < b, a, b), a);
}

template <class Real>
QTAB_INLINE Real rounded_down(Real x) {
  const Real shift = where(x < 0.0, Real(-kAllWhole), Real(kAllWhole));
  const Real nearest = (x + shift) - shift;
  return where(magnitude(x) < kAllWhole, where(nearest > x, nearest - 1.0, nearest), x);
}

template <class Real>
QTAB_INLINE Real any_exponential(Real x) {
  return where(x <= 709.0, exponential(x), x + kInfinite);
}

template <class Real>
QTAB_INLINE Real any_logarithm(Real x) {
  const auto tiny = x < 0x1p-1000;
  const Real usual = logarithm(where(tiny, x * 0x1p100, x)) -
                     where(tiny, Real(100 * std::numbers::ln2), Real(0.0));
  const Real unusual = where(x == 0.0, Real(-kInfinite), where(x > 0.0, x, Real(kNotANumber)));
  return where(x > 0.0 && x < kInfinite, usual, unusual);
}

QTAB_INLINE auto as_number(auto index) { return from_bits(index | to_bits(kAllWhole)) - kAllWhole; }

template <class Real>
QTAB_INLINE auto is_index(Real x, double count) {
  return x >= 0.0 && x < count && (x + kAllWhole) - kAllWhole == x;
}

QTAB_INLINE auto as_index(auto x) { return to_bits(x + kAllWhole) & 0xffffffffU; }

}  // namespace qtab::rule_arithmetic
