#pragma once

#include <array>
#include <span>
#include <vector>

#include "qtab/worlds/world.h"

namespace qtab {

/// Some of a world's states in the order for people, and where they lie if their labels are numbers
/// or pairs of numbers.
struct StateSpace {
  std::size_t axes = 0;                       ///< 0 if they are neither, and on a map.
  std::vector<State> states;                  ///< By their numbers if they have axes.
  std::vector<std::array<double, 2>> points;  ///< One for each of `states`, if they have axes.

  StateSpace(const World& world, std::vector<State> shown);

  /// The different numbers along an axis, from the least.
  std::vector<double> ticks(std::size_t axis) const;
  /// [second number][first number], for those of two such lists. `kNowhere` where there is no
  /// state.
  std::vector<State> lattice(std::span<const double> first, std::span<const double> second) const;

  static constexpr State kNowhere = ~State{0};
};

/// At most this many of the items, evenly spaced, with the first and the last.
template <class Item>
std::vector<Item> thinned(std::vector<Item> items, std::size_t most) {
  if (items.size() <= most) return items;
  for (std::size_t i = 0; i < most; ++i) items[i] = items[i * (items.size() - 1) / (most - 1)];
  items.resize(most);
  return items;
}

}  // namespace qtab
