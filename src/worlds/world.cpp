#include "qtab/worlds/world.h"

#include <fmt/format.h>

#include <algorithm>

#include "worlds/text.h"

namespace qtab {
namespace {

// An exact name comes first, so that whatever is printed can be typed back, numbers included.
std::size_t find_numbered(std::string_view what, std::string_view text, std::size_t count,
                          const std::vector<std::string>& names) {
  const auto exact = std::find(names.begin(), names.end(), text);
  if (exact != names.end()) return exact - names.begin();
  const auto number = parse_index(trim(text));
  if (number && *number < count) return *number;
  if (number || names.empty()) {
    throw InputError(fmt::format("there is no {} {}; the numbers run from 0 to {}", what,
                                 quote(text), count - 1));
  }
  const std::string wanted = lower_case(trim(text));
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (lower_case(names[i]) == wanted) return i;
  }
  throw InputError(unknown_name(what, text, names));
}

std::optional<State> find_cell(const GridLayout& grid, std::string_view text) {
  const std::string_view both = trim(text, "() ");
  const std::size_t comma = both.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  const auto row = parse_index(trim(both.substr(0, comma)));
  const auto column = parse_index(trim(both.substr(comma + 1)));
  if (!row || !column) return std::nullopt;
  if (*row >= grid.rows || *column >= grid.columns) {
    throw InputError(fmt::format("there is no cell {}; the cells run from (0,0) to ({},{})",
                                 quote(text), grid.rows - 1, grid.columns - 1));
  }
  return *row * grid.columns + *column;
}

}  // namespace

const Tile& GridLayout::tile(State state) const {
  const auto found = std::find_if(legend.begin(), legend.end(),
                                  [&](const Tile& tile) { return tile.letter == letters[state]; });
  return legend.at(found - legend.begin());
}

std::string with_names(const PairError& fault, std::span<const std::string> states,
                       std::span<const std::string> actions) {
  const auto name = [](std::span<const std::string> names, std::size_t number) {
    constexpr std::size_t kLongest = 200;
    return number < names.size() ? printable(names[number].substr(0, kLongest))
                                 : std::to_string(number);
  };
  return fmt::format("state {}{}: {}", name(states, fault.state),
                     fault.action < 0 ? "" : ", action " + name(actions, fault.action),
                     fault.cause());
}

void World::refuse(const PairError& fault) const {
  throw InputError(with_names(fault, state_names, action_names));
}

std::string World::state_name(State state) const {
  if (!state_names.empty()) return state_names[state];
  if (grid) return fmt::format("({},{})", state / grid->columns, state % grid->columns);
  return std::to_string(state);
}

std::string World::action_name(Action action) const {
  const bool named = static_cast<std::size_t>(action) < action_names.size();
  return named ? action_names[action] : std::to_string(action);
}

State World::find_state(std::string_view text) const {
  const bool named = std::find(state_names.begin(), state_names.end(), text) != state_names.end();
  if (const auto cell = grid && !named ? find_cell(*grid, text) : std::nullopt) return *cell;
  return find_numbered("state", text, model.states(), state_names);
}

Action World::find_action(std::string_view text) const {
  return find_numbered("action", text, model.actions(), action_names);
}

bool slipped(const World& world, State state, Action action, State next) {
  const Model& model = world.model;
  const auto outcomes = model.outcomes(state, action);
  const auto leads_to = [&](std::int64_t place) {
    return std::any_of(outcomes.begin(), outcomes.end(),
                       [&](Outcome o) { return o.next == place; });
  };
  if (outcomes.size() < 2 || !(world.grid || world.is_taxi)) return false;
  // Each kind of slip is one outcome, and the move as it was aimed is usually the likeliest.
  const auto rarer = [&](Outcome a, Outcome b) {
    return model.effect(a).probability < model.effect(b).probability;
  };
  const State likeliest = std::max_element(outcomes.begin(), outcomes.end(), rarer)->next;
  if (world.is_taxi) return next != likeliest;
  const GridLayout& grid = *world.grid;
  const auto columns = static_cast<std::int64_t>(grid.columns);
  const std::int64_t row = state / columns + grid.moves[action].rows;
  const std::int64_t column = state % columns + grid.moves[action].columns;
  const bool inside = row >= 0 && row < std::int64_t(grid.rows) && column >= 0 && column < columns;
  const bool open = inside && grid.tile(row * columns + column).role != TileRole::kWall;
  const std::int64_t aim = open ? row * columns + column : state;
  if (leads_to(aim)) return next != aim;
  // Wind, or a tile that sends the agent elsewhere: only a step to another side is surely a slip.
  const auto away =
      std::abs(next / columns - state / columns) + std::abs(next % columns - state % columns);
  return grid.wind.empty() && away == 1 && next != likeliest;
}

}  // namespace qtab
