#include "qtab/exact/paths.h"

#include <gmock/gmock.h>

#include "exact/reference.h"

namespace qtab::reference {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// From 0: a gamble on the goal, a sure fall, or a way into the loop 1, 2.
Model crossroads() {
  return model_of(5, 3,
                  {{0, 0, 3, {0.9, 0, true}},
                   {0, 0, 1, {0.1}},
                   {0, 1, 3, {1, 0, true}},
                   {0, 2, 1},
                   {1, 0, 4, {1, 1, true, true}},
                   {1, 1, 2},
                   {2, 0, 1}});
}

TEST(Paths, CountsTheFewestStepsToAGoal) {
  EXPECT_EQ(fewest_steps_to_goal(crossroads()), 2);
  EXPECT_EQ(fewest_steps_to_goal(model_of(1, 1, {{0, 0, 0}})), std::nullopt);
}

TEST(Paths, FindsOnlyLoopsThatCannotBeLeft) {
  EXPECT_THAT(find_loop(crossroads(), std::vector{0, 1, 0, -1, -1}), ElementsAre(1, 2));
  EXPECT_THAT(find_loop(crossroads(), std::vector{1, 1, 0, -1, -1}), IsEmpty());
  EXPECT_THAT(
      find_loop(model_of(1, 1, {{0, 0, 0, {0.9}}, {0, 0, 0, {0.1, 0, true}}}), std::vector{0}),
      IsEmpty());
}

TEST(Paths, ARouteIsLuckyOnlyForAPolicyThatMostlySucceeds) {
  const Route usual = typical_route(crossroads(), std::vector{0, 0, 0, -1, -1});
  EXPECT_THAT(usual.states, ElementsAre(0, 3));
  EXPECT_NEAR(usual.chance, 0.9, 1e-12);
  const Route wins = typical_route(crossroads(), std::vector{0, 0, 0, -1, -1}, /*success=*/0.6);
  EXPECT_TRUE(wins.lucky);
  EXPECT_THAT(wins.states, ElementsAre(0, 1, 4));
  EXPECT_EQ(wins.end, Route::End::kGoal);
  const Route falls = typical_route(crossroads(), std::vector{0, 1, 0, -1, -1});
  EXPECT_THAT(falls.states, ElementsAre(0, 3));
  EXPECT_EQ(falls.end, Route::End::kEnded);
  const Route loops = typical_route(crossroads(), std::vector{2, 1, 0, -1, -1});
  EXPECT_THAT(loops.states, ElementsAre(0, 1, 2, 1));
  EXPECT_EQ(loops.end, Route::End::kLoop);
}

}  // namespace
}  // namespace qtab::reference
