#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "qtab/model/errors.h"
#include "qtab/model/log.h"
#include "qtab/model/model.h"

namespace qtab {

/// What a picture shows a tile as.
enum class TileRole { kFloor, kStart, kGoal, kHazard, kWall, kSpecial };

struct Tile {
  char letter;  ///< Printable ASCII.
  TileRole role;
  std::string name;
};

/// An action's intended move on the grid; rows grow downwards.
struct Direction {
  int rows;
  int columns;
};

/// How to draw a world whose state is row × columns + column.
struct GridLayout {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::string letters;  ///< One a state.
  std::vector<Tile> legend;
  std::vector<Direction> moves;  ///< One an action.
  std::vector<int> wind;         ///< Cells of upward push, one a column; empty if calm.

  const Tile& tile(State state) const;
};

/// A world's options as the user gave them: `-o key=value`.
using WorldOptions = std::vector<std::pair<std::string, std::string>>;

/// A model with what people need to read it. Names may be users' text: escape them on output.
struct World {
  std::string name;  ///< The built-in's name or the file's path, which with `options` reopens it.
  Model model;
  WorldOptions options = {};
  std::optional<GridLayout> grid = {};
  bool is_taxi = false;  ///< States are Taxi's, and `taxi.h` says how to draw them.
  std::vector<std::string> state_names = {};   ///< One a state, or empty.
  std::vector<std::string> action_names = {};  ///< One an action, or empty.

  /// Whether the names are what users' programs call the states and actions, in place of numbers.
  bool labelled = false;
  /// If the model is only an estimate, the number of logged steps that it rests on.
  std::uint64_t logged_steps = 0;
  std::vector<std::string> notes = {};  ///< On how its file was read, in printable text.
  std::shared_ptr<const Log> log = {};  ///< Those steps, unless caution has had its say.
  /// Whether it is a built-in that each run draws anew from its own seed. This one is seed 0's.
  bool random = false;

  /// Throws the fault again, with the names of its state and action.
  [[noreturn]] void refuse(const PairError& fault) const;

  /// Its own name, else "(row,column)" on a grid, else its number.
  std::string state_name(State state) const;
  std::string action_name(Action action) const;
  /// From a number or a name, as a user types it. Throws `InputError`.
  State find_state(std::string_view text) const;
  Action find_action(std::string_view text) const;
};

using Worlds = std::vector<std::shared_ptr<const World>>;

/// "state S, action A: cause", with the names where there are any.
std::string with_names(const PairError& fault, std::span<const std::string> states,
                       std::span<const std::string> actions);

/// Whether a move on a map went another way than it was aimed.
bool slipped(const World& world, State state, Action action, State next);

}  // namespace qtab
