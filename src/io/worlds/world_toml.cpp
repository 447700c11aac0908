#include "qtab/io/worlds/world_toml.h"

#include "io/codecs/toml_field.h"
#include "qtab/worlds/grid.h"
#include "worlds/map_text.h"

namespace qtab {
namespace {

double read_reward(const TomlField& field) { return field.number(-kMaxMagnitude, kMaxMagnitude); }
double read_deviation(const TomlField& field) { return field.number(0, kMaxMagnitude); }

char tile_letter(std::string_view text, Place place) {
  if (text.size() > 3 && text.find('_') != std::string_view::npos) {
    throw PlacedError(place, quote(text) + " cannot be a tile; a setting must stand above [tiles]");
  }
  if (text.size() != 1 || text[0] <= ' ' || text[0] > '~' ||
      kMapPunctuation.find(text[0]) != std::string_view::npos) {
    throw PlacedError(place, fmt::format("{} cannot be a tile; use one ASCII character, not {}",
                                         quote(text), trim(kMapPunctuation)));
  }
  return text[0];
}

void read_tile_rule(const TomlField& field, TileRule& tile) {
  field.allow_keys({"name", "reward", "reward_noise", "start", "ends", "goal", "blocks", "restarts",
                    "teleport", "on_leave"});
  if (const auto name = field.find("name")) tile.name = name->text();
  if (const auto reward = field.find("reward")) tile.reward = read_reward(*reward);
  if (const auto noise = field.find("reward_noise")) tile.noise = read_deviation(*noise);
  if (const auto to = field.find("teleport")) tile.teleport = tile_letter(to->text(), to->place());
  for (const auto& [key, value] : {std::pair{"start", &tile.start},
                                   {"ends", &tile.ends},
                                   {"goal", &tile.goal},
                                   {"blocks", &tile.blocks},
                                   {"restarts", &tile.restarts},
                                   {"on_leave", &tile.on_leave}}) {
    if (const auto flag = field.find(key)) *value = flag->flag();
  }
  if (const auto ends = field.find("ends"); ends && tile.goal && !tile.ends) {
    ends->refuse("true for a goal; add goal = false");
  }
}

std::string letters_of(const GridSpec& spec) {
  std::string letters;
  for (const TileRule& tile : spec.tiles) letters += tile.letter;
  return letters;
}

void read_tiles(const TomlField& tiles, GridSpec& spec) {
  const auto tile_of = [&](char letter) -> TileRule& {
    if (letters_of(spec).find(letter) == std::string::npos) {
      spec.tiles.push_back({.letter = letter, .name = std::string("tile ") + letter});
    }
    return spec.tile(letter);
  };
  for (const auto& [key, value] : tiles.table()) {
    TileRule& tile = tile_of(tile_letter(key.str(), place_of(key.source())));
    read_tile_rule(*tiles.find(key.str()), tile);
    // Where a teleport lands needs no entry of its own.
    if (tile.teleport != 0) tile_of(tile.teleport);
  }
}

/// Where in the file a string's contents start.
Place contents_place(std::string_view file, const TomlField& field) {
  const Place opening = field.place();
  for (std::size_t line = 1; line < opening.line; ++line) file.remove_prefix(file.find('\n') + 1);
  file.remove_prefix(std::min(opening.column - 1, file.size()));
  if (!file.starts_with("\"\"\"") && !file.starts_with("'''")) {
    return {opening.line, opening.column + 1};
  }
  const bool on_next_line = file.find_first_of("\r\n") == 3;
  return on_next_line ? Place{opening.line + 1, 1} : Place{opening.line, opening.column + 3};
}

GridMap read_map(std::string_view file, const TomlField& field, const std::string& letters) {
  const std::vector<TomlField> pieces = field.is_text() ? std::vector{field} : field.items();
  std::string text;
  for (const TomlField& piece : pieces) text += piece.text() + '\n';
  try {
    return parse_map(text, alphabet_of(letters, letters));
  } catch (PlacedError& error) {
    // The place is one in `text`; users need the one in the file.
    const std::size_t piece = std::min(error.place.line, pieces.size()) - 1;
    const std::size_t lines_down = error.place.line - 1 - piece;
    const Place start = contents_place(file, pieces[piece]);
    error.place = {start.line + lines_down,
                   error.place.column + (lines_down == 0 ? start.column - 1 : 0)};
    throw;
  }
}

std::vector<GridMove> read_moves(const TomlField& field) {
  std::vector<GridMove> moves;
  for (const TomlField& item : field.items()) {
    const std::string& name = item.text();
    for (const GridMove& earlier : moves) {
      if (earlier.name == name) item.refuse("different");
    }
    try {
      moves.push_back(move_named(name));
    } catch (const InputError& error) {
      throw PlacedError(item.place(), error.what());
    }
  }
  return moves;
}

std::vector<Slip> read_slips(const TomlField& field) {
  const std::vector<std::string> veers = {"forward", "left", "right", "back", "stay"};
  field.allow_keys(veers);
  std::vector<Slip> slips;
  double sum = 0;
  for (std::size_t veer = 0; veer < veers.size(); ++veer) {
    if (const auto chance = field.find(veers[veer])) {
      slips.push_back({static_cast<Veer>(veer), chance->number(0, 1)});
      sum += slips.back().probability;
    }
  }
  constexpr double kSlack = 1e-6;
  if (!field.find("forward") && sum < 1 - kSlack) {
    slips.insert(slips.begin(), {Veer::kForward, 1 - sum});
  } else if (std::abs(sum - 1) > kSlack) {
    field.refuse(fmt::format("probabilities that sum to 1, not {:.9g}", sum));
  }
  return slips;
}

std::vector<int> read_wind(const TomlField& field, std::size_t columns) {
  std::vector<int> wind;
  for (const TomlField& item : field.items()) wind.push_back(item.integer(-kMaxWind, kMaxWind));
  if (wind.size() != columns) {
    field.refuse(fmt::format("{} numbers, one a column, not {}", columns, wind.size()));
  }
  return wind;
}

GridSpec read_grid_spec(std::string_view file, const TomlField& root) {
  root.allow_keys({"map", "tiles", "moves", "slip", "wind", "step_reward", "bump_reward",
                   "reward_noise", "forbid_bumps", "max_steps"});
  GridSpec spec;
  if (const auto tiles = root.find("tiles")) read_tiles(*tiles, spec);
  const auto map = root.find("map");
  if (!map) throw PlacedError({}, "map is missing");
  spec.map = read_map(file, *map, letters_of(spec));
  if (const auto moves = root.find("moves")) spec.moves = read_moves(*moves);
  if (const auto slip = root.find("slip")) spec.slips = read_slips(*slip);
  if (const auto wind = root.find("wind")) spec.wind = read_wind(*wind, spec.map.columns);
  if (const auto reward = root.find("step_reward")) spec.step_reward = read_reward(*reward);
  if (const auto reward = root.find("bump_reward")) spec.bump_reward = read_reward(*reward);
  if (const auto noise = root.find("reward_noise")) spec.reward_noise = read_deviation(*noise);
  if (const auto forbid = root.find("forbid_bumps")) spec.forbid_bumps = forbid->flag();
  if (const auto steps = root.find("max_steps")) spec.step_limit = steps->integer(1, kMaxCount);
  return spec;
}

toml::table parse_toml(std::string_view text) {
  check_toml_limits(text);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw PlacedError(place_of(error.source()),
                      "not valid TOML: " + printable(error.description()));
  }
}

}  // namespace

World parse_toml_world(std::string_view text, const std::string& name) {
  try {
    text = text_of(text);
    const toml::table root = parse_toml(text);
    World world = compile_grid(read_grid_spec(text, TomlField(root, "")));
    world.name = name;
    return world;
  } catch (const InputError& error) {
    refuse_in(name, error);
  }
}

}  // namespace qtab
