#include <gmock/gmock.h>

#include "exact/reference.h"
#include "qtab/exact/judge.h"
#include "qtab/exact/solve.h"
#include "qtab/io/worlds/open_world.h"

namespace qtab::reference {
namespace {

using ::testing::ElementsAre;

constexpr double kEndless = std::numeric_limits<double>::infinity();

TEST(Figures, MatchAnIndependentSolverOnTheBuiltIns) {
  struct Known {
    std::string world;
    WorldOptions options;
    double value;
    double best_return;
  };
  for (const Known& known : std::vector<Known>{
           {"FrozenLake-v1", {{"is_slippery", "false"}}, 0.950990, 1},
           {"FrozenLake-v1", {}, 0.542026, 0.744190},
           {"FrozenLake-v1", {{"map_name", "8x8"}}, 0.414640, 0.640719},
           {"FrozenLake8x8-v1", {}, 0.414640, 0.913220},
           {"CliffWalking-v1", {}, -12.247898, -13},
           {"CliffWalkingSlippery-v1", {}, -46.352672, -64.709176},
           {"Taxi-v4", {}, 6.327464, 7.93},
           {"Taxi-v4", {{"is_rainy", "true"}}, 2.247629, 3.954575},
           {"Walls5x5", {}, 2.527188, 3},
       }) {
    SCOPED_TRACE(known.world);
    const Model model = open_world(known.world, known.options).model;
    const Solution solution = solve_exactly(model, 0.99);
    EXPECT_NEAR(solution.value, known.value, 1e-6);
    EXPECT_NEAR(Judge(model).value(solution.policy, 0.99), solution.value, 1e-10);
    EXPECT_NEAR(best_return(model, step_limit(model)), known.best_return, 1e-6);

    const Solution undiscounted = solve_exactly(model, 1);
    EXPECT_NEAR(Judge(model).value(undiscounted.policy, 1), undiscounted.value, 1e-10);
    EXPECT_NEAR(best_return(model, kMaxCount), undiscounted.value, 1e-9);
  }
}

TEST(Figures, ARandomPolicyRarelyCrossesTheLake) {
  const Model model = open_world("FrozenLake-v1", {{"is_slippery", "false"}}).model;
  Judge judge(model);
  const Score score = judge.score_random(1, 100);
  EXPECT_NEAR(score.success, 0.01394, 5e-6);
  EXPECT_NEAR(judge.score_random(1, 0).value, score.episode_return, 1e-6);
}

TEST(Figures, TiesGoToTheLowestActionAndForbiddenOnesNever) {
  const Model model = model_of(2, 3,
                               {{0, 1, 1, {.reward = 0.3, .terminated = true}},
                                {0, 2, 1, {.reward = 0.1 + 0.2, .terminated = true}}});
  const Solution solution = solve_exactly(model, 0.9);
  EXPECT_THAT(solution.policy, ElementsAre(1, kNoAction));
  EXPECT_EQ(solution.q[0], kForbidden);
  EXPECT_TRUE(std::isnan(Judge(model).score(solution.policy, 0.9, 5).success));
  EXPECT_TRUE(std::isnan(best_success(model, 5)));
  EXPECT_THROW(Judge(model).value(std::vector{0, 0}, 0.9), InputError);
}

// A corridor whose steps go forward with the given chance, and otherwise back.
Model corridor(State length, double forward, double step_reward) {
  std::vector<Move> moves;
  for (State state = 0; state < length; ++state) {
    const bool last = state + 1 == length;
    moves.push_back(
        {state, 0, last ? state : state + 1, {forward, last ? 1 : step_reward, last, last}});
    moves.push_back({state, 0, state == 0 ? 0 : state - 1, {1 - forward, step_reward}});
  }
  return model_of(length, 1, moves);
}

TEST(Figures, TinyValuesKeepTheirDigits) {
  const Model plain = corridor(5000, 1, 0);
  EXPECT_NEAR(solve_exactly(plain, 0.99).value / std::pow(0.99, 4999), 1, 1e-9);
  EXPECT_EQ(best_return(plain, 5000), 1);
  const Model slippery = corridor(600, 0.75, 0);
  const double value = Judge(slippery).value(std::vector<Action>(600), 0.9);
  EXPECT_LT(value, 1e-40);
  EXPECT_NEAR(solve_exactly(slippery, 0.9).value / value, 1, 1e-5);
}

TEST(Undiscounted, AFreeLoopLosesTiesButBeatsACost) {
  for (const double prize : {1, 0, -1}) {
    const Model model =
        model_of(2, 2, {{0, 0, 1}, {1, 0, 0}, {1, 1, 1, {.reward = prize, .terminated = true}}});
    const Solution solution = solve_exactly(model, 1);
    EXPECT_EQ(solution.value, std::max(prize, 0.0));
    EXPECT_EQ(solution.policy[1], prize < 0 ? 0 : 1);
  }
}

TEST(Undiscounted, ALoopIsJudgedByItsGain) {
  const auto loop = [](double there, double back) {
    return model_of(2, 2, {{0, 1, 1, {.reward = there}}, {1, 1, 0, {.reward = back}}});
  };
  const Solution trapped = solve_exactly(loop(1, -2), 1);
  EXPECT_EQ(trapped.value, -kEndless);
  EXPECT_THAT(trapped.policy, ElementsAre(1, 1));
  EXPECT_EQ(solve_exactly(loop(-1, 2), 1).value, kEndless);
  const Model swinging = loop(1, -1);
  EXPECT_TRUE(std::isnan(solve_exactly(swinging, 1).value));
  const Score score = Judge(swinging).score(trapped.policy, 1, kMaxCount - 1);
  EXPECT_TRUE(std::isnan(score.value));
  EXPECT_EQ(score.episode_return, 1);
  EXPECT_EQ(best_return(swinging, kMaxCount - 1), 1);
  EXPECT_EQ(best_return(swinging, kMaxCount), 0);
}

TEST(Undiscounted, AMixingLoopOfGainZeroHasALimit) {
  const Model model = model_of(
      2, 1, {{0, 0, 0, {0.5, 1}}, {0, 0, 1, {0.5, 1}}, {1, 0, 0, {0.5, -1}}, {1, 0, 1, {0.5, -1}}});
  EXPECT_DOUBLE_EQ(solve_exactly(model, 1).value, 1);
}

TEST(Undiscounted, AWalkAgainstTheDriftStillEnds) {
  const Model model = corridor(60, 0.25, 0);
  EXPECT_NEAR(Judge(model).value(std::vector<Action>(60), 1), 1, 1e-12);
}

TEST(HugeLimits, ACostlyExitIsTakenOnceWaitingCostsMore) {
  const Model model = model_of(2, 2,
                               {{0, 0, 0, {0.5, -1}},
                                {0, 0, 1, {0.5, -1}},
                                {0, 1, 0, {.reward = -1e10, .terminated = true}},
                                {1, 0, 0, {1, -1}}});
  EXPECT_NEAR(best_return(model, 1'000'000'000), -1e9, 1e-2);
  EXPECT_NEAR(best_return(model, kMaxCount), -1e10, 1e-2);
}

TEST(HugeLimits, AnEarlyGainIsNotMistakenForASlope) {
  const Model model =
      model_of(3, 2, {{0, 0, 0}, {0, 1, 1}, {1, 0, 2, {.reward = 1}}, {2, 0, 1, {.reward = -1}}});
  EXPECT_EQ(best_return(model, kMaxCount), 1);
}

TEST(HugeLimits, ARareEndingIsNotMistakenForNone) {
  const double chance = 0x1p-40;
  const Model model =
      model_of(1, 1, {{0, 0, 0, {1 - chance, 1}}, {0, 0, 0, {chance, 1, true, true}}});
  const std::uint64_t steps = 1'000'000'000'000;
  const double success = -std::expm1(1e12 * std::log1p(-chance));
  const Score score = Judge(model).score(std::vector{0}, 1, steps);
  EXPECT_NEAR(score.success, success, 1e-10);
  EXPECT_NEAR(score.episode_return * chance, success, 1e-10);
  EXPECT_NEAR(best_success(model, steps), success, 1e-10);
  EXPECT_NEAR(best_return(model, steps) * chance, success, 1e-10);
}

TEST(HugeLimits, ALargePeriodicWorldIsExtrapolated) {
  constexpr State kStates = 2100;  // too many for a dense matrix
  std::mt19937 random(1);
  std::vector<Move> moves;
  for (State state = 0; state < kStates; ++state) {
    for (int i = 0; i < 4; ++i) {
      const State next = random() % (kStates / 3) * 3 + (state + 1) % 3;
      moves.push_back({state, 0, next, {0.25, state % 3 == 0 ? 0.1 : 0}});
    }
  }
  const Model model = model_of(kStates, 1, moves);
  EXPECT_NEAR(Judge(model).score_random(1, 3'000'000'001).episode_return, 1e8 + 0.1, 1e-3);
  EXPECT_NEAR(best_return(model, 3'000'000'001), 1e8 + 0.1, 1e-3);
}

TEST(Effort, LimitsOnlyLargeWorlds) {
  const Effort little{.work = 1000};
  const Model small = corridor(100, 0.75, -1);
  EXPECT_EQ(solve_exactly(small, 0.99, little).value, solve_exactly(small, 0.99).value);
  const Model large = corridor(kAlwaysJudgedOutcomes / 2 + 1, 0.75, -1);
  EXPECT_TRUE(solve_exactly(large, 0.99, little).q.empty());
  EXPECT_TRUE(std::isnan(best_return(large, kMaxCount, little)));
  EXPECT_TRUE(std::isnan(Judge(large).score_random(1, 0, little).value));
}

TEST(Effort, AStopFlagInterrupts) {
  const Model model = corridor(10, 0.75, -1);
  const StopFlag stop{true};
  EXPECT_THROW(solve_exactly(model, 1, {.stop = &stop}), Interrupted);
  EXPECT_THROW(best_return(model, 100, {.stop = &stop}), Interrupted);
  Judge judge(model);
  EXPECT_THROW(judge.score_random(0.9, 100, {.stop = &stop}), Interrupted);
  EXPECT_EQ(judge.score_random(0.9, 0).value, Judge(model).score_random(0.9, 0).value);
}

}  // namespace
}  // namespace qtab::reference
