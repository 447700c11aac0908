#pragma once

// The operations that rules are written in, for one run. `src/backends/simd/lanes.h` gives the same
// ones for a vector of runs, with the same bits in every lane.

#include <bit>
#include <cmath>
#include <cstdint>

#define QTAB_INLINE [[gnu::always_inline]] inline

namespace qtab {

struct Scalar {
  using Real = double;
  using Word = std::uint64_t;
  using Mask = bool;
};

QTAB_INLINE double where(bool mask, double yes, double no) { return mask ? yes : no; }
QTAB_INLINE std::uint64_t where(bool mask, std::uint64_t yes, std::uint64_t no) {
  return mask ? yes : no;
}
QTAB_INLINE std::uint64_t count_if(std::uint64_t count, bool mask) {
  return count + static_cast<std::uint64_t>(mask);
}
/// Whether work that only masked lanes keep is worth doing. Lanes always do it, to avoid a branch.
QTAB_INLINE bool worth_doing(bool mask) { return mask; }
QTAB_INLINE bool any(bool mask) { return mask; }
QTAB_INLINE bool has_bit(std::uint64_t word, std::uint64_t bit) { return (word & bit) != 0; }

QTAB_INLINE double larger(double a, double b) { return a > b ? a : b; }
QTAB_INLINE double smaller(double a, double b) { return a < b ? a : b; }
QTAB_INLINE double square_root(double x) { return std::sqrt(x); }
QTAB_INLINE std::uint64_t to_bits(double x) { return std::bit_cast<std::uint64_t>(x); }
QTAB_INLINE double from_bits(std::uint64_t bits) { return std::bit_cast<double>(bits); }

template <int kBits>
QTAB_INLINE std::uint64_t shift_left(std::uint64_t word) {
  return word << kBits;
}
template <int kBits>
QTAB_INLINE std::uint64_t shift_right(std::uint64_t word) {
  return word >> kBits;
}
template <int kBits>
QTAB_INLINE std::uint64_t rotate_left(std::uint64_t word) {
  return std::rotl(word, kBits);
}
/// The product of the low 32 bits of each.
QTAB_INLINE std::uint64_t multiply_low(std::uint64_t a, std::uint64_t b) {
  return (a & 0xffffffff) * (b & 0xffffffff);
}

template <class Number>
QTAB_INLINE Number fetch(const Number* numbers, std::uint64_t index) {
  return numbers[index];
}

}  // namespace qtab
