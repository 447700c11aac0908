#include "qtab/view/policy_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "qtab/learn/detail/rows.h"
#include "qtab/model/errors.h"
#include "qtab/view/table_text.h"
#include "qtab/worlds/taxi.h"
#include "view/state_space.h"

namespace qtab {
namespace {

constexpr std::size_t kMostMapRows = 64;
constexpr std::size_t kMostMapColumns = kTextWidth - 4;
constexpr std::size_t kMostListedStates = 20;
constexpr std::size_t kMostRouteMoves = 40;
constexpr std::array kTaxiSigns = {"↓", "↑", "→", "←", "P", "D"};

Ink ink_of(TileRole role) {
  if (role == TileRole::kGoal) return Ink::kGood;
  if (role == TileRole::kHazard) return Ink::kBad;
  return role == TileRole::kWall ? Ink::kFaint : Ink::kPlain;
}

std::string tile_text(const GridLayout& grid, State state, const Palette& palette) {
  const Tile& tile = grid.tile(state);
  const char letter = tile.role == TileRole::kFloor  ? '.'
                      : tile.role == TileRole::kWall ? '#'
                                                     : tile.letter;
  return palette(ink_of(tile.role), std::string(1, letter));
}

/// The top left of the map, with a space between cells if there is room.
std::string grid_text(const GridLayout& grid, const std::function<std::string(State)>& cell) {
  const std::size_t columns = std::min(grid.columns, kMostMapColumns);
  const std::size_t rows = std::min(grid.rows, grid.rows > kMostMapRows ? 20 : kMostMapRows);
  const char* gap = 2 * columns <= kMostMapColumns ? " " : "";
  std::string text;
  const auto add_row = [&](const auto& item) {
    for (std::size_t column = 0; column < columns; ++column) {
      text += (column == 0 ? "  " : gap) + item(column);
    }
  };
  for (std::size_t row = 0; row < rows; ++row) {
    add_row([&](std::size_t column) { return cell(row * grid.columns + column); });
    text += '\n';
  }
  if (!grid.wind.empty() && *gap != 0) {
    add_row([&](std::size_t column) { return std::to_string(grid.wind[column]); });
    text += "  wind\n";
  }
  if (rows < grid.rows || columns < grid.columns) {
    text += fmt::format("  (the top left of {}x{}; --report draws all)\n", grid.rows, grid.columns);
  }
  return text;
}

std::string taxi_row(int row, const std::function<std::string(int column)>& cell) {
  std::string text = "|";
  for (int column = 0; column < kTaxiSide; ++column) {
    text += cell(column) + (taxi_wall_east(row, column) ? '|' : ' ');
  }
  return text;
}

std::string taxi_policy(std::span<const Action> policy, const TaxiState& trip,
                        const std::function<std::string(State, const std::string&)>& marked) {
  std::vector<std::vector<std::string>> rows = {
      {fmt::format("fetching at {}", kTaxiStops[trip.passenger % kInTaxi].letter),
       fmt::format("  driving to {}", kTaxiStops[trip.destination].letter)}};
  for (int row = 0; row < kTaxiSide; ++row) {
    const auto leg = [&](int passenger) {
      return taxi_row(row, [&](int column) {
        const State state = encode_taxi({row, column, passenger, trip.destination});
        return marked(state, policy[state] == kNoAction ? "." : kTaxiSigns[policy[state]]);
      });
    };
    rows.push_back({leg(trip.passenger), "  " + leg(kInTaxi)});
  }
  return aligned(rows, "<") + "  P picks up, D drops off; this is one trip of twelve\n";
}

/// A row for each first number and a column for each second; empty if that does not fit.
std::string lattice_policy(const World& world, const StateSpace& space,
                           std::span<const Action> policy) {
  const std::vector<double> firsts = space.ticks(0);
  const std::vector<double> seconds = space.ticks(1);
  if (3 * seconds.size() > kTextWidth || firsts.size() > kMostMapRows) return "";
  const std::vector<State> states = space.lattice(firsts, seconds);
  std::vector<std::vector<std::string>> rows = {{"state"}};
  for (const double first : firsts) rows.push_back({'(' + number_text(first, 6) + ','});
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (i % firsts.size() == 0) rows[0].push_back(number_text(seconds[i / firsts.size()], 6) + ')');
    rows[1 + i % firsts.size()].push_back(
        states[i] == StateSpace::kNowhere ? "" : action_sign(world, policy[states[i]]));
  }
  const std::string text = aligned(rows, ">");
  return text_width(text.substr(0, text.find('\n'))) > kTextWidth + 40 ? "" : text;
}

std::string listed_policy(const World& world, std::span<const Action> policy, bool everywhere) {
  const StateSpace space(world, acting_states(world, kMaxStates, everywhere));
  const std::vector<State>& states = space.states;
  const bool many = states.size() > kMostListedStates;
  if (std::string text = many && space.axes == 2 ? lattice_policy(world, space, policy) : "";
      !text.empty())
    return text;
  std::vector<std::vector<std::string>> rows = {{"state", "action"}};
  std::size_t listed = 0;
  while (listed < states.size() && rows.size() <= kMostListedStates) {
    const State first = states[listed++];
    // Along a line, neighbours with one action share a row.
    while (many && space.axes == 1 && listed < states.size() &&
           policy[states[listed]] == policy[first])
      ++listed;
    const State last = states[listed - 1];
    rows.push_back({printable(world.state_name(first) +
                              (last == first ? "" : " to " + world.state_name(last))),
                    action_sign(world, policy[first])});
  }
  const std::size_t rest = states.size() - listed;
  return aligned(rows, "<") +
         (rest > 0 ? fmt::format("  (and {} more; --json has all)\n", count_text(rest)) : "");
}

std::string route_text(const World& world, std::span<const Action> policy, const Route& route,
                       double success, std::uint64_t max_steps) {
  const std::size_t moves = route.states.size() - 1;
  std::vector<std::string> words = {printable(world.state_name(route.states.front()))};
  for (std::size_t i = 0; i < moves; ++i) {
    if (moves > kMostRouteMoves && i >= kMostRouteMoves / 2 && i + kMostRouteMoves / 2 < moves) {
      if (i == kMostRouteMoves / 2) words.emplace_back("...");
      continue;
    }
    const Action action = policy[route.states[i]];
    const std::string sign =
        action_sign(world, action) +
        (slipped(world, route.states[i], action, route.states[i + 1]) ? " slips to" : "");
    const std::string place = printable(world.state_name(route.states[i + 1]));
    const bool last = i + 1 == moves;
    words.push_back(world.is_taxi ? (last ? fmt::format("{} {}", sign, place) : sign)
                    : world.grid  ? fmt::format("{} {}", sign, place)
                                  : fmt::format("-{}-> {}", sign, place));
  }
  const bool certain = route.chance > 1 - 1e-9;
  const char* ending = route.end == Route::End::kGoal    ? "[goal in {}"
                       : route.end == Route::End::kEnded ? "[ends in {}"
                                                         : "[repeats after {}";
  words.push_back(
      fmt::format(fmt::runtime(ending), counted(moves, "step")) +
      (route.end != Route::End::kLoop && moves > max_steps ? ", past the step limit]" : "]"));
  const std::size_t starts = world.model.starts().size();
  std::string remarks =
      starts > 1 ? fmt::format("That is from 1 of {} starts.", count_text(starts)) : "";
  if (!certain) remarks += (starts > 1 ? " " : "") + route_odds(route, success) + '.';
  return flowed("Route  ", words) + (remarks.empty() ? "" : paragraph("       ", remarks));
}

}  // namespace

std::vector<bool> states_to_show(const World& world, bool everywhere) {
  const Model& model = world.model;
  std::vector<bool> shown = reachable_states(model);
  if (!everywhere || world.grid || world.is_taxi) return shown;
  for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
    if (!model.outcomes(pair).empty()) shown[pair / model.actions()] = true;
  }
  return shown;
}

std::string route_odds(const Route& route, double success) {
  return fmt::format("These very steps{} have a chance of {}{}",
                     route.lucky ? ", which need luck," : "", percent_text(route.chance),
                     std::isnan(success) ? ""
                                         : "; by any route, the policy reaches a goal " +
                                               percent_text(success) + " of the time");
}

std::string action_sign(const World& world, Action action) {
  constexpr std::array kArrows = {"↖", "↑", "↗", "←", "o", "→", "↙", "↓", "↘"};
  if (action == kNoAction) return "?";
  if (world.is_taxi) return kTaxiSigns.at(action);
  if (!world.grid) return printable(world.action_name(action));
  const auto [rows, columns] = world.grid->moves[action];
  return kArrows[3 * std::clamp(rows, -1, 1) + std::clamp(columns, -1, 1) + 4];
}

bool fits_a_screen(const World& world) {
  return world.is_taxi ||
         (world.grid && world.grid->rows <= kMostMapRows && world.grid->columns <= kMostMapColumns);
}

std::string policy_text(const World& world, std::span<const Action> policy, double success,
                        const Settings& settings, const Palette& palette, bool everywhere) {
  const Route route = typical_route(world.model, policy, success);
  std::vector<bool> on_route(policy.size());
  for (const State state : route.states) on_route[state] = true;
  const auto marked = [&](State state, const std::string& sign) {
    return palette(on_route[state] ? Ink::kRoute : Ink::kPlain, sign);
  };
  std::string picture;
  if (world.is_taxi) {
    picture = taxi_policy(policy, decode_taxi(route.states.front()), marked);
  } else if (world.grid) {
    const std::vector<bool> reachable = reachable_states(world.model);
    picture = grid_text(*world.grid, [&](State state) {
      return reachable[state] ? marked(state, action_sign(world, policy[state]))
                              : tile_text(*world.grid, state, palette);
    });
  } else {
    picture = listed_policy(world, policy, everywhere);
  }
  return picture + '\n' + route_text(world, policy, route, success, settings.max_steps.value());
}

std::string values_text(const World& world, std::span<const double> q) {
  if (!world.grid || !fits_a_screen(world)) return "";
  const std::vector<bool> reachable = reachable_states(world.model);
  const std::size_t actions = world.model.actions();
  std::vector<std::vector<std::string>> rows(world.grid->rows);
  for (State state = 0; state < reachable.size(); ++state) {
    rows[state / world.grid->columns].push_back(
        reachable[state] ? number_text(best_value(q.subspan(state * actions, actions)), 3)
                         : tile_text(*world.grid, state, {}));
  }
  const std::string text = aligned(rows, ">");
  return text.find('\n') <= kTextWidth ? text : "";
}

std::string frame_text(const World& world, State state, const Palette& palette) {
  if (world.grid) {
    return grid_text(*world.grid, [&](State cell) {
      return cell == state ? palette(Ink::kRoute, "@") : tile_text(*world.grid, cell, palette);
    });
  }
  const TaxiState taxi = decode_taxi(state);
  std::string text;
  for (int row = 0; row < kTaxiSide; ++row) {
    text +=
        "  " + taxi_row(row, [&](int column) {
          if (row == taxi.row && column == taxi.column) {
            return palette(Ink::kRoute, taxi.passenger == kInTaxi ? "@" : "T");
          }
          for (int stop = 0; stop < kInTaxi; ++stop) {
            if (kTaxiStops[stop].row != row || kTaxiStops[stop].column != column) continue;
            return palette(stop == taxi.destination ? Ink::kGood : Ink::kPlain,
                           std::string(1, stop == taxi.passenger ? 'p' : kTaxiStops[stop].letter));
          }
          return std::string(".");
        });
    text += '\n';
  }
  return text;
}

}  // namespace qtab
