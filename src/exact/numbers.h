#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "qtab/model/model.h"

namespace qtab::exact {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
/// Smaller numbers count as 0.
inline constexpr double kNegligible = 1e-300;

/// Two numbers in one register, on any processor that GCC and Clang know.
using Pair = double __attribute__((vector_size(2 * sizeof(double))));

inline Pair load_pair(const double* numbers) {
  Pair pair;
  std::memcpy(&pair, numbers, sizeof pair);
  return pair;
}

inline void add_scaled(double* __restrict sum, double factor, const double* __restrict terms,
                       std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) sum[i] += factor * terms[i];
}

/// The largest reward and the largest cost; 0 where there is none.
struct RewardRange {
  double prize = 0;
  double cost = 0;

  void include(double reward) {
    prize = std::max(prize, reward);
    cost = std::max(cost, -reward);
  }
  /// The size of the terms that can cancel, and so leave rounding errors in a value near 0.
  double cancelling() const { return std::min(prize, cost); }
};

inline RewardRange reward_range(const Model& model) {
  RewardRange range;
  for (const Effect& effect : model.effects()) range.include(effect.reward);
  return range;
}

/// The same, of the moves that an episode can come to make.
inline RewardRange reachable_rewards(const Model& model) {
  const Reach reach = reach_of(model);
  return {std::max({reach.rewards.continuing, reach.rewards.ending, 0.0}),
          std::max(-reach.lowest_reward, 0.0)};
}

/// The mean over the start distribution of `value(index of the start, its state)`.
double from_starts(const Model& model, auto value) {
  double mean = 0;
  for (std::size_t i = 0; i < model.starts().size(); ++i) {
    mean += model.starts()[i].probability * value(i, model.starts()[i].state);
  }
  return mean;
}

/// A sum of signed terms, taken as 0 where it is only their rounding error.
class Balance {
 public:
  void add(double term) {
    sum_ += term;
    size_ += std::abs(term);
  }
  double net() const { return net(sum_, size_); }
  static double net(double sum, double size) { return std::abs(sum) <= 1e-12 * size ? 0 : sum; }

 private:
  double sum_ = 0;
  double size_ = 0;
};

/// The undiscounted value of earning `gain` a step in the long run, and `bias` beyond that.
inline double total_reward(double gain, double bias) { return gain == 0 ? bias : gain * kInfinity; }

}  // namespace qtab::exact
