#include "qtab/model/builder.h"

#include <gmock/gmock.h>

#include <cmath>

#include "support/refusal.h"

namespace qtab {
namespace {

using ::testing::HasSubstr;

std::string refusal_of_outcome(std::int64_t next, const Effect& effect) {
  return refusal([&] {
    ModelBuilder builder(3, 2);
    builder.add(0, 0, 1, {});
    builder.add(1, 1, next, effect);
    std::move(builder).build();
  });
}

TEST(Builder, NamesTheStateAndActionOfEachFault) {
  EXPECT_EQ(refusal_of_outcome(0, {.probability = 0.9}),
            "state 1, action 1: probabilities sum to 0.9, not 1");
  EXPECT_THAT(refusal_of_outcome(0, {.probability = 0}), HasSubstr("sum to 0,"));
  EXPECT_THAT(refusal_of_outcome(0, {.probability = -1}), HasSubstr("probability -1"));
  EXPECT_THAT(refusal_of_outcome(3, {}), HasSubstr("state 1, action 1: successor 3"));
  EXPECT_THAT(refusal_of_outcome(-1, {}), HasSubstr("successor -1"));
  EXPECT_THAT(refusal_of_outcome(0, {.reward = NAN}), HasSubstr("reward nan"));
  EXPECT_THAT(refusal_of_outcome(2, {}), HasSubstr("state 2, which allows no action"));
  EXPECT_EQ(refusal_of_outcome(2, {.terminated = true}), "");
}

TEST(Builder, KeepsRepeatsDropsZerosAndScalesRoundedProbabilities) {
  ModelBuilder builder(1, 2);
  for (const double reward : {1, 2, 2}) builder.add(0, 1, 0, {0.3333333, reward});
  builder.add(0, 1, 0, {0, 9});
  const Model model = std::move(builder).build();
  EXPECT_FALSE(model.allowed(0, 0));
  ASSERT_EQ(model.outcomes(0, 1).size(), 3U);
  EXPECT_DOUBLE_EQ(model.effect(model.outcomes(0, 1)[0]).probability, 1.0 / 3);
  EXPECT_EQ(model.reward_bounds().continuing, 2);
}

TEST(Builder, RefusesSizesPastTheLimits) {
  EXPECT_THAT(refusal([] { return ModelBuilder(kMaxStates, 9); }), HasSubstr("past the limits"));
}

TEST(Errors, NameTheNearestAndEscapeControls) {
  const std::vector<std::string> known = {"alpha", "gamma"};
  EXPECT_EQ(unknown_name("flag", "gama", known).text, "unknown flag 'gama'; did you mean 'gamma'?");
  EXPECT_EQ(unknown_name("flag", "x", known).text, "unknown flag 'x'; choose from alpha, gamma");
  EXPECT_EQ(printable("\x1b[2Jé\xff\xc2\x9b"), "\\x1b[2Jé\\xff\\xc2\\x9b");
}

}  // namespace
}  // namespace qtab
