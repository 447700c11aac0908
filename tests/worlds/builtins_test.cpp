#include "qtab/worlds/builtins.h"

#include <gmock/gmock.h>

#include "qtab/exact/paths.h"
#include "qtab/exact/solve.h"
#include "qtab/io/worlds/open_world.h"
#include "qtab/worlds/taxi.h"
#include "support/refusal.h"
#include "worlds/world_matchers.h"

namespace qtab {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

std::vector<double> optimal_values(const std::string& name, double gamma,
                                   const std::vector<State>& states) {
  const Model model = open_world(name).model;
  const Solution solution = solve_exactly(model, gamma);
  std::vector<double> values(states.size());
  std::transform(states.begin(), states.end(), values.begin(), [&](State state) {
    return solution.q[model.pair(state, solution.policy[state])];
  });
  return values;
}

TEST(Builtins, HaveTheTextbooksValues) {
  EXPECT_THAT(optimal_values("Grid3x3", 0.9, {0, 1, 3, 2, 4, 6, 5, 7}),
              Pointwise(DoubleNear(1e-9), {4.58, 6.2, 6.2, 8.0, 8.0, 8.0, 10.0, 10.0}));
  EXPECT_NEAR(optimal_values("Walls5x5", 0.99, {0})[0], 2.527188, 1e-6);
  EXPECT_THAT(optimal_values("Gridworld5x5", 0.9, {0, 1, 2, 3, 4}),
              Pointwise(DoubleNear(1e-3), {21.977, 24.419, 21.977, 19.419, 17.477}));
  EXPECT_THAT(optimal_values("Grid4x3", 1, {0, 1, 2, 4, 6, 8, 9, 10, 11}),
              Pointwise(DoubleNear(1e-3), {.812, .868, .918, .762, .660, .705, .655, .611, .388}));
  EXPECT_EQ(fewest_steps_to_goal(open_world("WindyGrid").model), 15U);
  EXPECT_EQ(fewest_steps_to_goal(open_world("DynaMaze").model), 14U);
}

TEST(Builtins, Grid3x3AllowsNoMoveOffTheGridOrFromTheGoal) {
  const World world = open_world("Grid3x3");
  EXPECT_EQ(results(world, "S21", "down"), Results{});
  EXPECT_EQ(results(world, "S21", "right"), (Results{{8, {1, 10, true, true}}}));
  EXPECT_EQ(results(world, "S22", "0"), Results{});
  EXPECT_EQ(results(world, "s22", "Down"), Results{});
}

TEST(Builtins, WindAddsToTheMoveBeforeTheEdgeStopsIt) {
  const World world = open_world("WindyGrid");
  EXPECT_EQ(results(world, "6,3", "down")[0].next, world.find_state("6,3"));
  EXPECT_EQ(results(world, "1,6", "right")[0].next, world.find_state("0,7"));
  EXPECT_EQ(results(world, "3,8", "right")[0].next, world.find_state("2,9"));
}

TEST(Builtins, MaximizationBiasHasNoisyBetsOnlyInB) {
  const World world = open_world("MaximizationBias", {{"actions", "3"}});
  EXPECT_EQ(world.model.actions(), 5U);
  EXPECT_EQ(results(world, "A", "left"), (Results{{1, {}}}));
  EXPECT_EQ(results(world, "A", "bet1"), Results{});
  EXPECT_EQ(results(world, "B", "left"), Results{});
  EXPECT_EQ(results(world, "B", "bet3"), (Results{{2, {1, -0.1, true, false, 1}}}));
}

TEST(Builtins, TaxiStatesDecodeAndHaveNames) {
  for (State state = 0; state < kTaxiStates; ++state) {
    EXPECT_EQ(encode_taxi(decode_taxi(state)), state);
  }
  EXPECT_EQ(open_world("taxi").state_name(encode_taxi({3, 1, 2, 0})), "(3,1) Y to R");
}

TEST(Options, AreReadAsPeopleTypeThem) {
  const auto lake = [](const char* name, const char* value) {
    return open_world("FrozenLake", {{name, value}}).model;
  };
  EXPECT_TRUE(same_model(lake("is_slippery", "False"), lake("success_rate", "1")));
  EXPECT_TRUE(same_model(lake("success_rate", "1/4"), lake("success_rate", ".25")));
  EXPECT_TRUE(same_model(lake("map_name", "'8x8'"), lake("map_name", "8X8")));
  EXPECT_TRUE(same_model(lake("desc", R"(["SF", "HG"])"), lake("desc", "SF,HG")));
  for (const char* rewards : {"[5, -1, 0]", "(5,-1,0)", "\"+5,-1.0,0\""}) {
    EXPECT_TRUE(same_model(lake("reward_schedule", rewards), lake("reward_schedule", "5,-1,0")));
  }
}

TEST(Options, FaultsSayWhatWasWanted) {
  const auto fault = [](const char* world, const char* name, const char* value) {
    return refusal([&] { open_world(world, {{name, value}}); });
  };
  EXPECT_THAT(fault("FrozenLake", "slippery", "true"), HasSubstr("did you mean 'is_slippery'"));
  EXPECT_THAT(fault("FrozenLake", "success_rate", "1.5"), HasSubstr("from 0 to 1"));
  EXPECT_THAT(fault("FrozenLake", "success_rate", "nan"), HasSubstr("from 0 to 1"));
  EXPECT_THAT(fault("FrozenLake", "reward_schedule", "1,0"), HasSubstr("3 finite numbers"));
  EXPECT_THAT(fault("FrozenLake", "desc", "SF,XG"), HasSubstr("desc:1:4: unknown tile 'X'"));
  EXPECT_THAT(fault("Taxi", "fickle_passenger", "true"), HasSubstr("from Python"));
  EXPECT_THAT(fault("Taxi-v3", "mask", "true"), HasSubstr("did you mean 'Taxi-v4'"));
}

TEST(World, RefusesStatesAndActionsThatItLacks) {
  const World world = open_world("FrozenLake");
  EXPECT_THAT(refusal([&] { world.find_state("16"); }), HasSubstr("from 0 to 15"));
  EXPECT_THAT(refusal([&] { world.find_state("(0,4)"); }), HasSubstr("to (3,3)"));
  EXPECT_THAT(refusal([&] { world.find_action("rihgt"); }), HasSubstr("did you mean 'right'"));
}

}  // namespace
}  // namespace qtab
