#include "io/worlds/presentation.h"

#include <fmt/format.h>

#include <algorithm>

#include "qtab/io/worlds/world_json.h"
#include "qtab/model/errors.h"
#include "qtab/worlds/grid.h"
#include "qtab/worlds/taxi.h"

namespace qtab {
namespace {

/// In the order of `TileRole`.
std::vector<std::string> role_names() {
  return {"floor", "start", "goal", "hazard", "wall", "special"};
}

Json layout_json(const GridLayout& grid) {
  Json result = {{"map", Json::array()}, {"legend", Json::array()}, {"moves", Json::array()}};
  for (std::size_t row = 0; row < grid.rows; ++row) {
    result["map"].push_back(grid.letters.substr(row * grid.columns, grid.columns));
  }
  for (const Tile& tile : grid.legend) {
    result["legend"].push_back({{"letter", std::string(1, tile.letter)},
                                {"role", role_names()[static_cast<std::size_t>(tile.role)]},
                                {"name", tile.name}});
  }
  for (const Direction move : grid.moves) result["moves"].push_back({move.rows, move.columns});
  if (!grid.wind.empty()) result["wind"] = grid.wind;
  return result;
}

Tile read_legend_tile(const JsonField& field) {
  field.allow_keys({"letter", "role", "name"});
  const std::string letter = field["letter"].text();
  if (letter.size() != 1 || letter[0] < ' ' || letter[0] > '~') {
    field["letter"].refuse("one printable ASCII character");
  }
  const std::vector<std::string> roles = role_names();
  const auto role = std::find(roles.begin(), roles.end(), field["role"].text());
  if (role == roles.end()) throw InputError(unknown_name("role", field["role"].text(), roles));
  return {letter[0], static_cast<TileRole>(role - roles.begin()), field["name"].text()};
}

GridLayout read_layout(const JsonField& field, const Model& model) {
  field.allow_keys({"map", "legend", "moves", "wind"});
  GridLayout grid;
  const JsonField map = field["map"];
  grid.rows = map.size();
  if (grid.rows == 0 || model.states() % grid.rows != 0) map.refuse("rows with one letter a state");
  grid.columns = model.states() / grid.rows;

  std::string known;
  const JsonField legend = field["legend"];
  for (std::size_t i = 0; i < legend.size(); ++i) {
    grid.legend.push_back(read_legend_tile(legend[i]));
    if (known.find(grid.legend.back().letter) != std::string::npos) {
      legend[i]["letter"].refuse("a new letter");
    }
    known += grid.legend.back().letter;
  }
  for (std::size_t row = 0; row < grid.rows; ++row) {
    const std::string letters = map[row].text();
    if (letters.size() != grid.columns || letters.find_first_not_of(known) != std::string::npos) {
      map[row].refuse(fmt::format("{} letters of the legend", grid.columns));
    }
    grid.letters += letters;
  }

  const JsonField moves = field["moves"].expect_size(model.actions(), "one an action");
  for (std::size_t action = 0; action < model.actions(); ++action) {
    const JsonField move = moves[action].expect_size(2, "rows, columns");
    grid.moves.push_back(
        {static_cast<int>(move[0].integer(-1, 1)), static_cast<int>(move[1].integer(-1, 1))});
  }
  if (field.has("wind")) {
    const JsonField wind = field["wind"].expect_size(grid.columns, "one a column");
    for (std::size_t i = 0; i < grid.columns; ++i) {
      grid.wind.push_back(wind[i].integer(-kMaxWind, kMaxWind));
    }
  }
  return grid;
}

std::vector<std::string> read_names(const JsonField& document, const std::string& key,
                                    std::size_t count, std::string_view what) {
  std::vector<std::string> names;
  if (!document.has(key)) return names;
  const JsonField list = document[key].expect_size(count, what);
  for (std::size_t i = 0; i < count; ++i) names.push_back(list[i].text());
  return names;
}

}  // namespace

std::vector<std::string> looks_keys() {
  return {"state_names", "action_names", "labelled", "logged_steps", "grid", "taxi"};
}

Json looks_json(const World& world) {
  Json looks = Json::object();
  if (!world.state_names.empty()) looks["state_names"] = world.state_names;
  if (!world.action_names.empty()) looks["action_names"] = world.action_names;
  if (world.labelled) looks["labelled"] = true;
  if (world.logged_steps > 0) looks["logged_steps"] = world.logged_steps;
  if (world.grid) looks["grid"] = layout_json(*world.grid);
  if (world.is_taxi) looks["taxi"] = true;
  return looks;
}

void read_looks(const JsonField& document, World& world) {
  const Model& model = world.model;
  world.state_names = read_names(document, "state_names", model.states(), "one a state");
  world.action_names = read_names(document, "action_names", model.actions(), "one an action");
  world.labelled = document.has("labelled") && document["labelled"].flag();
  world.logged_steps =
      document.has("logged_steps") ? document["logged_steps"].integer(0, kMaxCount) : 0;
  world.grid.reset();
  if (document.has("grid")) world.grid = read_layout(document["grid"], model);
  world.is_taxi = document.has("taxi") && document["taxi"].flag();
  const bool fits_taxi = model.states() == kTaxiStates && model.actions() == kTaxiActions;
  if (world.is_taxi && (!fits_taxi || world.grid)) {
    throw InputError("taxi needs 500 states, 6 actions and no grid");
  }
}

std::array<double, kStepFields> fields_of(const LoggedStep& step) {
  return {double(step.state), double(step.action), step.reward, double(step.next),
          step.terminated ? 1.0 : 0.0};
}

void restore_log(World& world, std::span<const double> fields, std::uint64_t starts_seen) {
  Log log{.steps = {}, .starts_seen = starts_seen};
  const auto whole = [](double number) {
    return number >= 0 && number < kMaxStates ? Action(number) : -1;
  };
  for (; fields.size() >= kStepFields; fields = fields.subspan(kStepFields)) {
    log.steps.push_back({State(whole(fields[0])), whole(fields[1]), State(whole(fields[3])),
                         fields[4] != 0, false, fields[2]});
  }
  check_log(log, world.model);
  world.logged_steps = log.steps.size();
  world.log = std::make_shared<Log>(std::move(log));
}

std::string dump_json(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string presentation_json(const World& world) {
  Json document = looks_json(world);
  document["name"] = world.name;
  Json& options = document["options"] = Json::array();
  for (const auto& [name, value] : world.options) options.push_back(Json::array({name, value}));
  return dump_json(document);
}

void read_presentation(std::string_view json, World& world) {
  Json root;
  JsonTree tree(root);
  stream_json(json, tree);
  const JsonField document(root, "");
  std::vector<std::string> keys = looks_keys();
  keys.insert(keys.end(), {"name", "options"});
  document.allow_keys(keys);
  read_looks(document, world);
  world.name = document["name"].text();
  world.options.clear();
  const JsonField options = document["options"];
  for (std::size_t i = 0; i < options.size(); ++i) {
    const JsonField option = options[i].expect_size(2, "name, value");
    world.options.emplace_back(option[0].text(), option[1].text());
  }
}

}  // namespace qtab
