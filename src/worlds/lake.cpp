#include "worlds/textbook.h"

#include "qtab/worlds/plain_map.h"
#include "worlds/map_text.h"
#include "worlds/text.h"

#include <set>

namespace qtab {
namespace {

std::vector<WorldOption> ice_options(const std::string& slippery) {
  return {{"is_slippery", slippery, "a move may slip to either side"},
          {"success_rate", "1/3", "the chance that a slippery move goes as intended"},
          {"reward_schedule", "1,0,0", "the rewards for reaching a goal, a hole and floor"}};
}

/// Whether it has more kinds of character than any map needs, or the marks of a program's data.
bool is_other_text(std::string_view text) {
  constexpr std::size_t kMostKinds = 14;
  const std::string_view opening = text.substr(0, 4000);
  std::set<char> kinds(opening.begin(), opening.end());
  std::erase_if(kinds, [](char kind) {
    return kind < 0 || kMapPunctuation.find(kind) != kMapPunctuation.npos;
  });
  return kinds.size() > kMostKinds || (kinds.contains('{') && kinds.contains(':'));
}

GridMap parse_usual_map(std::string_view text, bool is_file) {
  constexpr std::string_view kHint =
      ". For other tiles, add an option such as -o tiles=0=floor,1=wall,2=start,3=goal,space=floor";
  try {
    return parse_map(text, alphabet_of("SsFf.HhGgWw#", "SSFFFHHGGWWW"), is_file ? kHint : ".");
  } catch (const PlacedError& error) {
    if (!is_file || !is_other_text(text)) throw;
    throw PlacedError(error.place,
                      "this is not a map. A world file is a map of S F H G W (or of the tiles in "
                      "-o tiles=...), a .toml grid, "
                      "a .json file with Gymnasium's P, or a CSV whose header has state, action, "
                      "reward and next_state");
  }
}

GridMap parse_lake(std::string_view bytes, std::string_view name,
                   std::optional<std::string_view> tiles = {}) {
  try {
    const std::string_view text = text_of(bytes);
    const bool own = !tiles.value_or("").empty();
    GridMap map =
        own ? parse_map(text, parse_alphabet(*tiles)) : parse_usual_map(text, tiles.has_value());
    if (map.letters.find('S') == std::string::npos) {
      throw PlacedError({}, own ? "the map has no start; name its tile in option tiles"
                                : "the map has no start; mark one with S");
    }
    return map;
  } catch (const InputError& error) {
    refuse_in(name, error);
  }
}

GridMap chosen_lake(const OptionValues& options) {
  const std::string_view desc = options.text("desc");
  if (!desc.empty() && lower_case(desc) != "none") return parse_lake(desc, "desc");
  const std::string name = lower_case(options.text("map_name"));
  if (name == "4x4") return parse_lake("SFFF,FHFH,FFFH,HFFG", name);
  if (name != "8x8") options.refuse("map_name", "4x4 or 8x8");
  return parse_lake("SFFFFFFF,FFFFFFFF,FFFHFFFF,FFFFFHFF,FFFHFFFF,FHHFFFHF,FHFFHFHF,FFFHFFFG",
                    name);
}

GridSpec lake_rules(GridMap map, const OptionValues& options) {
  GridSpec spec{.map = std::move(map), .names_goals = true};
  const std::vector<double> rewards = options.rewards("reward_schedule", 3);
  spec.tile('G').reward = rewards[0];
  spec.tile('H').reward = rewards[1];
  spec.step_reward = rewards[2];
  const double forward = options.probability("success_rate");
  const double side = (1 - forward) / 2;
  if (options.flag("is_slippery")) {
    spec.slips = {{Veer::kRight, side}, {Veer::kForward, forward}, {Veer::kLeft, side}};
  }
  return spec;
}

}  // namespace

std::vector<WorldOption> frozen_lake_options(const std::string& default_map) {
  std::vector<WorldOption> options = ice_options("true");
  options.push_back({"map_name", default_map, "4x4 or 8x8"});
  options.push_back({"desc", "none", "a map in place of the named one, such as SFF,FHG"});
  return options;
}

World frozen_lake(const OptionValues& options, std::uint64_t step_limit) {
  GridSpec spec = lake_rules(chosen_lake(options), options);
  spec.step_limit = step_limit;
  return compile_grid(spec);
}

const std::vector<WorldOption>& plain_map_options() {
  static const std::vector<WorldOption> options = [] {
    std::vector<WorldOption> all = ice_options("false");
    all.push_back({"tiles", "", "another alphabet, such as 0=floor,1=wall,2=start,3=goal"});
    return all;
  }();
  return options;
}

World parse_plain_map(std::string_view text, const std::string& name, const WorldOptions& options) {
  const OptionValues values(plain_map_options(), options);
  World world = compile_grid(lake_rules(parse_lake(text, name, values.text("tiles")), values));
  world.name = name;
  world.options = options;
  return world;
}

}  // namespace qtab
