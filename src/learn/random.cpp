#include "qtab/learn/detail/random.h"

namespace qtab {

// Vigna's SplitMix64, so that neighbouring seeds give unrelated streams.
Stream<std::uint64_t> seeded_stream(std::uint64_t seed, StreamUse use) {
  const auto mixed = [](std::uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  };
  constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15;
  const std::uint64_t base = mixed(seed) + 2 * static_cast<std::uint64_t>(use) * kGolden;
  return {mixed(base + kGolden), mixed(base + 2 * kGolden)};
}

std::uint64_t derived_seed(std::uint64_t seed, StreamUse use) {
  return seeded_stream(seed, use).next() >> 33;
}

}  // namespace qtab
