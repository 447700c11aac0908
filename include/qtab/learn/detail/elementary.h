#pragma once

// exp, log, pow and sin from additions, multiplications and divisions alone, which round the same
// way on every machine. Each is within a few units in the last place.

#include <array>
#include <cstddef>
#include <numbers>

#include "qtab/learn/detail/scalar.h"

namespace qtab {
namespace elementary {

// ln 2 in two parts; the first has few enough bits that its product with an exponent is exact.
inline constexpr double kLn2High = 0x1.62e42fee00000p-1;
inline constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
// Adding this leaves a small number's nearest integer in the low bits.
inline constexpr double kRounder = 0x1.8p52;

/// sign^i / (first + stride × i)!, for Taylor series.
template <std::size_t kTerms>
consteval std::array<double, kTerms> inverse_factorials(int first, int stride, double sign) {
  std::array<double, kTerms> terms{};
  double divisor = 1;
  for (int i = 0, factor = 1; i < static_cast<int>(kTerms); ++i, divisor *= sign) {
    for (; factor <= first + stride * i; ++factor) divisor *= factor;
    terms[i] = 1 / divisor;
  }
  return terms;
}

inline constexpr auto kExpTerms = inverse_factorials<12>(2, 1, 1);
inline constexpr auto kSinTerms = inverse_factorials<12>(1, 2, -1);
inline constexpr std::array kLogTerms = {2. / 3,  2. / 5,  2. / 7,  2. / 9,  2. / 11,
                                         2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21};

/// Sums the even and odd powers apart, which halves the chain of dependent operations.
template <class Real, std::size_t kTerms>
QTAB_INLINE Real polynomial(Real x, const std::array<double, kTerms>& terms) {
  static_assert(kTerms % 2 == 0);
  const Real square = x * x;
  Real even = terms[kTerms - 2];
  Real odd = terms[kTerms - 1];
#pragma GCC unroll 8
  for (std::size_t i = kTerms - 2; i > 0; i -= 2) {
    even = even * square + terms[i - 2];
    odd = odd * square + terms[i - 1];
  }
  return even + odd * x;
}

}  // namespace elementary

/// e^x for x up to 709. Below -708, and at -infinity, it is 0.
template <class Real>
QTAB_INLINE Real exponential(Real x) {
  using namespace elementary;
  const Real bounded = larger(x, Real(-708.0));
  const Real shifted = bounded * std::numbers::log2e + kRounder;
  const Real exponent = shifted - kRounder;
  const Real rest = (bounded - exponent * kLn2High) - exponent * kLn2Low;
  const Real scale = from_bits(shift_left<52>(to_bits(shifted) + 1023U));
  const Real result = ((rest * rest * polynomial(rest, kExpTerms) + rest) + 1.0) * scale;
  return where(x < -708.0, Real(0.0), result);
}

/// ln x for a positive, normal x.
template <class Real>
QTAB_INLINE Real logarithm(Real x) {
  using namespace elementary;
  // Split x into 2^exponent × a fraction from sqrt(1/2) to sqrt(2), where the series is short.
  constexpr std::uint64_t kOne = 0x3ff0000000000000;
  constexpr std::uint64_t kRootHalf = 0x3fe6a09e667f3bcd;
  const auto biased = shift_right<52>(to_bits(x) + (kOne - kRootHalf));
  const Real exponent = from_bits(biased + to_bits(kRounder)) - (kRounder + 1023);
  const Real fraction = from_bits(to_bits(x) + kOne - shift_left<52>(biased));
  const Real s = (fraction - 1.0) / (fraction + 1.0);
  const Real tail = s * s * s * polynomial(s * s, kLogTerms);
  return exponent * kLn2High + ((s + s) + (tail + exponent * kLn2Low));
}

/// Exact at an exponent of 1, so that such a run has the same bits as one that takes no power.
template <class Real>
QTAB_INLINE Real power(Real base, Real exponent) {
  return where(exponent == 1.0, base, exponential(exponent * logarithm(base)));
}

/// sin x for x from -π/2 to π/2.
template <class Real>
QTAB_INLINE Real sine(Real x) {
  return x * elementary::polynomial(x * x, elementary::kSinTerms);
}

}  // namespace qtab
