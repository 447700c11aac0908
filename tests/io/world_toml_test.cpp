#include "qtab/io/worlds/world_toml.h"

#include <gmock/gmock.h>

#include "qtab/io/worlds/open_world.h"
#include "qtab/io/worlds/world_json.h"
#include "support/refusal.h"
#include "worlds/world_matchers.h"

namespace qtab {
namespace {

using ::testing::HasSubstr;

World example_world(const std::string& file, const WorldOptions& options = {}) {
  return open_world(QTAB_SOURCE_DIR "/examples/worlds/" + file, options);
}

World toml_world(const std::string& text) { return parse_toml_world(text, "t"); }

std::string toml_fault(const std::string& text) {
  return refusal([&] { toml_world(text); });
}

TEST(Examples, EqualTheirBuiltins) {
  for (const auto& [file, name] : {std::pair{"windy.toml", "WindyGrid"},
                                   {"grid4x3.toml", "Grid4x3"},
                                   {"gridworld5x5.toml", "Gridworld5x5"},
                                   {"dyna-maze.toml", "DynaMaze"}}) {
    World world = example_world(file);
    world.name = name;
    EXPECT_TRUE(same_model(world.model, open_world(name).model)) << file;
    EXPECT_EQ(presentation_json(world), presentation_json(open_world(name)));
  }
}

TEST(Examples, TheOthersOpen) {
  EXPECT_EQ(example_world("castle.toml").model.actions(), 9U);
  EXPECT_EQ(example_world("machine.json").find_action("sell"), 2);
  EXPECT_EQ(example_world("pond.txt", {{"is_slippery", "true"}}).model.branching(), 3U);
  EXPECT_THAT(refusal([] {
                example_world("castle.toml", {{"is_slippery", "true"}});
              }),
              HasSubstr("takes no option 'is_slippery'"));
}

TEST(TomlGrid, TilesRewardEndRestartAndTeleport) {
  const World world = toml_world(R"(
    map = ["SRt", "TSE", "~tG"]
    step_reward = -1
    reward_noise = 0.5
    [tiles]
    R = { restarts = true, reward = -9 }
    T = { teleport = "t" }
    E = { ends = true, reward = 2 }
    "~" = { reward_noise = 0 })");
  const Effect restart{.probability = 0.5, .reward = -9, .noise = 0.5};
  EXPECT_EQ(results(world, "0", "right"), (Results{{0, restart}, {4, restart}}));
  const Effect jump{.probability = 0.5, .reward = -1, .noise = 0.5};
  EXPECT_EQ(results(world, "0", "down"), (Results{{2, jump}, {7, jump}}));
  EXPECT_EQ(results(world, "4", "right"), (Results{{5, {1, 2, true, false, 0.5}}}));
  EXPECT_EQ(results(world, "7", "right"), (Results{{8, {1, 1, true, true, 0.5}}}));
  EXPECT_EQ(results(world, "7", "left"), (Results{{6, {1, -1}}}));
}

TEST(TomlGrid, SlipsTurnAsTheAgentFaces) {
  const World world = toml_world(R"(
    map = ["...", ".S.", "..."]
    moves = ["up", "up-right", "stay"]
    slip = { left = "1/4", back = 0.125, stay = 0.125 })");
  EXPECT_EQ(results(world, "4", "up"), (Results{{1, {.5}}, {3, {.25}}, {7, {.125}}, {4, {.125}}}));
  EXPECT_EQ(results(world, "4", "up-right"),
            (Results{{2, {.5}}, {0, {.25}}, {6, {.125}}, {4, {.125}}}));
  EXPECT_EQ(results(world, "4", "stay"), (Results{{4, {}}}));
  EXPECT_FALSE(world.model.names_goals());
}

TEST(TomlGrid, BumpsAreWastedOrForbidden) {
  const std::string grid = "map = ['S#', '.G']\nstep_reward = -1\nmax_steps = 7\n";
  EXPECT_EQ(results(toml_world(grid), "0", "right"), (Results{{0, {1, -1}}}));
  EXPECT_EQ(results(toml_world(grid + "bump_reward = -5"), "0", "up"), (Results{{0, {1, -5}}}));
  EXPECT_EQ(results(toml_world(grid + "forbid_bumps = true"), "0", "right"), Results{});
  EXPECT_EQ(toml_world(grid).model.own_step_limit(), 7U);
}

TEST(TomlGrid, WallsStopTheWind) {
  const World world = toml_world("map = ['G.', '.#', '..', 'S.']\nwind = [3, -1]");
  EXPECT_EQ(results(world, "3,0", "right")[0].next, world.find_state("2,1"));
  EXPECT_EQ(results(world, "2,1", "left")[0].next, world.find_state("3,0"));
}

TEST(TomlGrid, FaultsNameThePlaceAndCause) {
  for (const auto& [text, fault] : std::vector<std::pair<std::string, std::string>>{
           {"", "t:1:1: map is missing"},
           {"map = SG", "t:1:7: not valid TOML"},
           {"[ ?", "not valid TOML"},
           {"r\u00e9compense = 1", "t:1:2: not valid TOML"},
           {"tiles.'\u00e9'.ends = true", "cannot be a tile"},
           {"map = 'SG'\nstep_rewrad = 1", "t:2:1: unknown key 'step_rewrad'; did you mean 'step_"},
           {"map = 'SG'\n[tiles.G]\nrewards = 1", "t:3:1: unknown key 'rewards'; did you mean"},
           {"\nmap = '''\r\n  SF\r\n  XG'''", "t:4:3: unknown tile 'X'"},
           {"map = [\n 'SF',\n 'FX']", "t:3:4: unknown tile 'X'"},
           {"map = 'SFx'", "t:1:10: unknown tile 'x'"},
           {"map = 'FG'", "no start"},
           {"map = 'SG'\nmoves = ['up', 'rigt']", "t:2:16: unknown move 'rigt'; did you mean"},
           {"map = 'SG'\nmoves = ['up', 'up']", "must be different"},
           {"map = 'SG'\nwind = [1]", "t:2:8: wind must be 2 numbers"},
           {"map = 'SG'\nslip = { left = 0.6, right = 0.6 }", "sum to 1, not 1.2"},
           {"map = 'SG'\nstep_reward = nan", "t:2:15: step_reward must be a number"},
           {"map = 'SG'\nmax_steps = 0", "max_steps must be a number from 1"},
           {"map = 'SG'\ntiles.lava.ends = true", "'lava' cannot be a tile"},
           {"map = 'SG'\ntiles.G.ends = false", "add goal = false"},
           {"map = 'SW'\ntiles.W.reward = -1", "tile 'W' blocks"},
           {"map = 'SA'\ntiles.A.teleport = 'B'", "'B', which is not on the map"},
           {"map = 'SAG'\ntiles.A.teleport = 'G'", "which blocks or ends"},
           {"map = 'SH'\ntiles.H.restarts = true", "can only do one of"},
       }) {
    EXPECT_THAT(toml_fault(text), HasSubstr(fault)) << text;
  }
}

TEST(TomlGrid, RefusesDeepNestingButNotDottedMaps) {
  std::string dotted = "S";
  for (int i = 0; i < 50'000; ++i) dotted += ".F";
  for (const std::string& text :
       {dotted + " = 1", "[" + dotted + "]", "a = " + std::string(100'000, '['),
        "a = ['''x'''', \"\\\"\", {" + dotted + " = 1}]"}) {
    EXPECT_THAT(toml_fault(text), HasSubstr("nesting is past the limit"));
  }
  dotted.resize(99);
  EXPECT_EQ(toml_fault("# it's " + dotted + "\nmap = '''\n" + dotted + "'''"), "");
}

}  // namespace
}  // namespace qtab
