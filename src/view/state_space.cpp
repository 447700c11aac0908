#include "view/state_space.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "worlds/text.h"

namespace qtab {
namespace {

/// How many numbers the label is; 0 if it is anything else.
std::size_t read_point(std::string_view label, std::array<double, 2>& point) {
  label = trim(label, "()[], ");
  const std::size_t comma = label.find(',');
  point = {parse_number(label.substr(0, comma)).value_or(NAN),
           comma == label.npos ? 0 : parse_number(label.substr(comma + 1)).value_or(NAN)};
  const bool sound = std::abs(point[0]) < 1e15 && std::abs(point[1]) < 1e15;
  return !sound ? 0 : comma == label.npos ? 1 : 2;
}

}  // namespace

StateSpace::StateSpace(const World& world, std::vector<State> shown) : states(std::move(shown)) {
  if (world.grid || world.is_taxi) return;
  std::vector<std::pair<std::array<double, 2>, State>> placed;
  std::size_t numbers = 1;
  for (const State state : states) {
    auto& [point, number] = placed.emplace_back(std::array{double(state), 0.0}, state);
    if (world.state_names.empty()) continue;
    const std::size_t found = read_point(world.state_names[state], point);
    if (found == 0 || (placed.size() > 1 && found != numbers)) return;
    numbers = found;
  }
  axes = numbers;
  std::sort(placed.begin(), placed.end());
  states.clear();
  for (const auto& [point, state] : placed) {
    points.push_back(point);
    states.push_back(state);
  }
}

std::vector<double> StateSpace::ticks(std::size_t axis) const {
  std::vector<double> numbers;
  numbers.reserve(points.size());
  for (const auto& point : points) numbers.push_back(point[axis]);
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

std::vector<State> StateSpace::lattice(std::span<const double> first,
                                       std::span<const double> second) const {
  std::vector<State> found;
  for (const double y : second) {
    for (const double x : first) {
      const auto point = std::lower_bound(points.begin(), points.end(), std::array{x, y});
      const bool there = point != points.end() && *point == std::array{x, y};
      found.push_back(there ? states[point - points.begin()] : kNowhere);
    }
  }
  return found;
}

}  // namespace qtab
