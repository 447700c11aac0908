#include "qtab/worlds/generate.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "qtab/model/builder.h"
#include "qtab/model/errors.h"
#include "worlds/dice.h"

namespace qtab {
namespace {

/// A map's text, addressed by cell.
class Canvas {
 public:
  Canvas(std::size_t rows, std::size_t columns, char fill) : rows_(rows), columns_(columns) {
    if (std::max(rows, columns) > kMaxStates || rows * columns > kMaxStates || rows * columns < 2) {
      throw InputError(
          fmt::format("a map needs from 2 to {} cells, not {}x{}", kMaxStates, rows, columns));
    }
    text_.assign(rows * (columns + 1), fill);
    for (std::size_t row = 0; row < rows; ++row) at(row, columns) = '\n';
  }

  char& at(std::size_t row, std::size_t column) { return text_[row * (columns_ + 1) + column]; }

  std::string with_start_and_goal() && {
    at(0, 0) = 'S';
    at(rows_ - 1, columns_ - 1) = 'G';
    return std::move(text_);
  }

 private:
  std::size_t rows_;
  std::size_t columns_;
  std::string text_;
};

}  // namespace

std::string generate_lake(std::size_t rows, std::size_t columns, double hole_share,
                          std::uint64_t seed) {
  if (!(hole_share >= 0 && hole_share <= 1)) {
    throw InputError(fmt::format("the share of holes must be from 0 to 1, not {}", hole_share));
  }
  Canvas lake(rows, columns, 'F');
  Dice dice(seed);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      if (dice.fraction() < hole_share) lake.at(row, column) = 'H';
    }
  }
  // Clearing a way takes linear time; drawing lakes until one is solvable might never end.
  for (std::size_t down = rows - 1, right = columns - 1; down + right > 0;) {
    --(dice.below(down + right) < down ? down : right);
    lake.at(rows - 1 - down, columns - 1 - right) = 'F';
  }
  return std::move(lake).with_start_and_goal();
}

std::string generate_maze(std::size_t rows, std::size_t columns, std::uint64_t seed) {
  using Room = std::array<std::uint32_t, 2>;
  Canvas maze(rows, columns, '#');
  Dice dice(seed);
  // A depth-first walk joins the rooms, which are the cells in even rows and columns.
  std::vector<Room> trail = {{0, 0}};
  maze.at(0, 0) = '.';
  while (!trail.empty()) {
    const auto [row, column] = trail.back();
    std::array<Room, 4> unvisited{};
    std::size_t count = 0;
    for (const Room next :
         {Room{row - 2, column}, {row + 2, column}, {row, column - 2}, {row, column + 2}}) {
      if (next[0] < rows && next[1] < columns && maze.at(next[0], next[1]) == '#') {
        unvisited[count++] = next;
      }
    }
    if (count == 0) {
      trail.pop_back();
      continue;
    }
    const Room next = unvisited[dice.below(count)];
    maze.at((row + next[0]) / 2, (column + next[1]) / 2) = maze.at(next[0], next[1]) = '.';
    trail.push_back(next);
  }
  // With two even sides, the goal's corner touches no room.
  if (rows % 2 == 0 && columns % 2 == 0) maze.at(rows - 1, columns - 2) = '.';
  return std::move(maze).with_start_and_goal();
}

World generate_mdp(std::size_t states, std::size_t actions, std::size_t outcomes_per_move,
                   std::uint64_t seed) {
  constexpr double kAllowedShare = 0.75;
  constexpr double kEndingShare = 0.05;
  ModelBuilder builder(states, actions);
  const std::size_t most = kMaxOutcomes / (states * actions);
  if (outcomes_per_move == 0 || outcomes_per_move > most) {
    throw InputError(fmt::format("a move of this world can have from 1 to {} outcomes, not {}",
                                 most, outcomes_per_move));
  }
  Dice dice(seed);
  std::vector<double> weights(outcomes_per_move);
  for (State state = 0; state < states; ++state) {
    const std::size_t surely_allowed = dice.below(actions);
    for (std::size_t action = 0; action < actions; ++action) {
      if (action != surely_allowed && dice.fraction() >= kAllowedShare) continue;
      double total = 0;
      for (double& weight : weights) total += weight = 1 - dice.fraction();
      // One chain runs through every state and ends after the last, so all of them matter.
      bool on_chain = action == surely_allowed;
      for (const double weight : weights) {
        const std::size_t next = on_chain ? (state + 1) % states : dice.below(states);
        const bool ends = on_chain ? next == 0 : dice.fraction() < kEndingShare;
        builder.add(state, action, next, {weight / total, 2 * dice.fraction() - 1, ends});
        on_chain = false;
      }
    }
  }
  return {.name = "random MDP", .model = std::move(builder).build()};
}

}  // namespace qtab
