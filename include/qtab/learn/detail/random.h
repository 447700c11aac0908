#pragma once

#include "qtab/learn/detail/elementary.h"

namespace qtab {

/// Blackman and Vigna's xoroshiro128++, which needs no multiplication and so is fast in lanes.
template <class Word>
struct Stream {
  Word low;
  Word high;

  QTAB_INLINE Word next() {
    const Word bits = rotate_left<17>(low + high) + low;
    const Word mixed = low ^ high;
    low = rotate_left<49>(low) ^ mixed ^ shift_left<21>(mixed);
    high = rotate_left<28>(mixed);
    return bits;
  }
};

/// A run's agent and world draw from separate streams, so neither's draws shift the other's.
enum class StreamUse { kAgent, kWorld, kPlay };

/// By Vigna's SplitMix64, so that neighbouring seeds give unrelated streams.
inline Stream<std::uint64_t> seeded_stream(std::uint64_t seed, StreamUse use) {
  const auto mixed = [](std::uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  };
  constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;
  const std::uint64_t base = mixed(seed) + 2 * static_cast<std::uint64_t>(use) * kGolden;
  return {mixed(base + kGolden), mixed(base + 2 * kGolden)};
}

/// A simulator's seed that is unrelated to `seed`, and small enough for any generator.
inline std::uint64_t derived_seed(std::uint64_t seed, StreamUse use) {
  return seeded_stream(seed, use).next() >> 33;
}

/// A number in [0, 1), decided by the high bits.
QTAB_INLINE auto uniform(auto bits) {
  return from_bits(shift_right<12>(bits) | to_bits(1.0)) - 1.0;
}

/// A whole number below `count`, decided by the low 32 bits.
template <class Word>
QTAB_INLINE Word below(Word bits, Word count) {
  return shift_right<32>(multiply_low(bits, count));
}

/// A standard normal number, by Box and Muller's method.
QTAB_INLINE auto normal(auto bits) {
  const auto radius = square_root(logarithm(uniform(shift_left<32>(bits)) + 0x1p-33) * -2.0);
  return radius * sine((uniform(bits) - 0.5) * std::numbers::pi);
}

/// From the gamma distribution with this shape, of at least 1, by Marsaglia and Tsang's method.
inline double gamma_variate(double shape, Stream<std::uint64_t>& stream) {
  const double mode = shape - 1.0 / 3;
  const double spread = 1 / square_root(9 * mode);
  while (true) {
    const double x = normal(stream.next());
    const double root = 1 + spread * x;
    if (root < 1e-50) continue;
    const double cube = root * root * root;
    const double u = 1 - uniform(stream.next());
    const bool surely = u < 1 - 0.0331 * (x * x) * (x * x);
    if (surely || logarithm(u) < x * x / 2 + mode * (1 - cube + logarithm(cube)))
      return mode * cube;
  }
}

}  // namespace qtab
