#include "qtab/worlds/builtins.h"

#include <limits>

#include "qtab/worlds/parse.h"
#include "qtab/worlds/taxi.h"
#include "worlds/benchmarks.h"
#include "worlds/text.h"
#include "worlds/textbook.h"

namespace qtab {
namespace {

template <World (*make)()>
World without_options(const OptionValues& /*options*/) {
  return make();
}

std::vector<WorldOption> cliff_options(const std::string& slippery) {
  return {{"is_slippery", slippery, "a move slips to each side a third of the time"}};
}

World build_cliff(const OptionValues& options) {
  return cliff_walking(options.flag("is_slippery"));
}

World build_taxi(const OptionValues& options) {
  if (options.flag("fickle_passenger")) {
    throw InputError(
        "Taxi with fickle_passenger=true has no transition table; step it from Python, by passing "
        "the Gymnasium environment to qtab.train");
  }
  return taxi_world({.rainy = options.flag("is_rainy"),
                     .rainy_probability = options.probability("rainy_probability"),
                     .mask = options.flag("mask")});
}

constexpr const char* kEachRunsSeed = "run";

WorldOption seed_option() {
  return {"seed", kEachRunsSeed,
          "a number fixes the world; else each run draws it from its own seed"};
}

/// Builds a random world, from seed 0 until a run gives its own.
World drawn(const OptionValues& options, const auto& build) {
  const bool random = options.text("seed") == kEachRunsSeed || options.text("seed") == "none";
  World world = build(random ? 0
                             : parse_count("option seed", options.text("seed"), 0,
                                           std::numeric_limits<std::int64_t>::max()));
  world.random = random;
  return world;
}

World build_deep_sea(const OptionValues& options) {
  return drawn(options, [&](auto seed) { return deep_sea(options.count("size", 1'000), seed); });
}

World build_garnet(const OptionValues& options) {
  return drawn(options, [&](auto seed) {
    return garnet(options.count("states", kMaxStates), options.count("actions", kMaxActions),
                  options.count("branching", kMaxStates), seed);
  });
}

}  // namespace

World Builtin::open(const WorldOptions& given) const {
  World world = build(OptionValues(options, given));
  world.name = name;
  world.options = given;
  return world;
}

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> list = {
      {"FrozenLake-v1", "Cross a slippery 4x4 lake without falling into a hole",
       frozen_lake_options("4x4"), [](const OptionValues& o) { return frozen_lake(o, 100); }},
      {"FrozenLake8x8-v1", "The 8x8 lake, with 200 steps to cross it", frozen_lake_options("8x8"),
       [](const OptionValues& o) { return frozen_lake(o, 200); }},
      {"CliffWalking-v1", "Walk along a cliff; a fall costs 100 and starts you again",
       cliff_options("false"), build_cliff},
      {"CliffWalkingSlippery-v1", "The cliff, with moves that slip", cliff_options("true"),
       build_cliff},
      {"Taxi-v4",
       "Fetch a passenger and drive them to their stop",
       {{"is_rainy", "false", "a move may skid to either side"},
        {"rainy_probability", "0.8", "the chance that a move in the rain goes as intended"},
        {"mask", "false", "actions that would change nothing are not allowed"},
        {"fickle_passenger", "false", "true has no table, and runs only from Python"}},
       build_taxi},
      {"Grid3x3",
       "Right or down to the goal: small enough to work by hand",
       {},
       without_options<grid_3x3>},
      {"Walls5x5", "Find the short way round three walls", {}, without_options<walls_5x5>},
      {"WindyGrid",
       "Steer through a crosswind (Sutton & Barto, Example 6.5)",
       {},
       without_options<windy_grid>},
      {"Grid4x3",
       "Two exits and unreliable moves (Russell & Norvig)",
       {},
       without_options<grid_4x3>},
      {"Gridworld5x5",
       "Two paying jumps, no end (Sutton & Barto, Figure 3.5)",
       {},
       without_options<gridworld_5x5>},
      {"DynaMaze",
       "A 6x9 maze for planning (Sutton & Barto, Figure 8.2)",
       {},
       without_options<dyna_maze>},
      {"MaximizationBias",
       "Noisy bets that look good (Sutton & Barto, Figure 6.5)",
       {{"actions", "10", "the number of actions in state B"}},
       [](const OptionValues& o) {
         return maximization_bias(o.count("actions", kMaxActions - 2));
       }},
      {"RiverSwim",
       "Swim against a current, past a small sure reward (Strehl & Littman)",
       {},
       without_options<river_swim>},
      {"DeepSea",
       "Treasure at the end of one path among 2^size (Osband and others)",
       {{"size", "10", "the depth and the width"}, seed_option()},
       build_deep_sea},
      {"Garnet",
       "A random world with no end (Archibald, McKinnon & Thomas)",
       {{"states", "30", "the number of states"},
        {"actions", "4", "the number of actions"},
        {"branching", "3", "how many states a move can lead to"},
        seed_option()},
       build_garnet},
      {"FourRooms",
       "Find a doorway, with moves that slip (Sutton, Precup & Singh)",
       {},
       without_options<four_rooms>},
  };
  return list;
}

std::shared_ptr<const World> world_for_seed(std::shared_ptr<const World> world,
                                            std::uint64_t seed) {
  if (!world->random) return world;
  WorldOptions options = world->options;
  std::erase_if(options, [](const auto& option) { return option.first == "seed"; });
  options.emplace_back("seed", std::to_string(seed));
  const Builtin* builtin = find_builtin(world->name);
  if (builtin == nullptr) throw InputError(quote(world->name) + " is no random built-in");
  return std::make_shared<World>(builtin->open(options));
}

const Builtin* find_builtin(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const Builtin& builtin : builtins()) {
    const std::string known = lower_case(builtin.name);
    if (wanted == known || wanted == known.substr(0, known.find("-v"))) return &builtin;
  }
  return nullptr;
}

}  // namespace qtab
