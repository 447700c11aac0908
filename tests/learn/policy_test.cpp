#include "qtab/learn/policy.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>
#include <numeric>
#include <vector>

#include "qtab/algorithms/registry.h"
#include "qtab/run/agent.h"

namespace qtab {
namespace {

constexpr int kDraws = 20'000;

static_assert(Policy<EpsilonGreedy<>> && Policy<Softmax<>> && Policy<Ucb<>> &&
              Policy<BehaviourPolicy<Scalar>> && !Policy<QLearning>);
static_assert(Rule<QLearning> && Rule<DoubleQ> && !Rule<DynaQ> && !Rule<Softmax<>>);

/// How often a single run takes each action from a one-row table. Its policy must say the same.
std::vector<double> shares(std::vector<double> row, const Settings& settings) {
  std::vector<std::uint8_t> mask;
  for (double& value : row) {
    mask.push_back(value == kForbidden ? 0 : 1);
    value = std::max(value, -kMaxMagnitude);
  }
  Agent agent(start_run(Outline{1, row.size()}, settings, row));
  std::vector<double> result(row.size());
  for (int i = 0; i < kDraws; ++i) result[agent.act(0, mask)] += 1.0 / kDraws;
  const std::vector<double> stated = behaviour_policy(agent.run());
  for (std::size_t a = 0; a < row.size(); ++a) EXPECT_NEAR(stated[a], result[a], 0.012);
  return result;
}

void expect_shares(const std::vector<double>& got, const std::vector<double>& wanted) {
  for (std::size_t a = 0; a < wanted.size(); ++a) {
    EXPECT_NEAR(got[a], wanted[a], wanted[a] == 0 ? 0 : 0.012) << "action " << a;
  }
}

TEST(Choice, TiesAreSharedOrGoToTheFirst) {
  expect_shares(shares({0, 1, 1, 0}, {.epsilon = 0}), {0, 0.5, 0.5, 0});
  expect_shares(shares({0, 1, 1, 0}, {.epsilon = 0, .ties = Ties::kFirst}), {0, 1, 0, 0});
  expect_shares(shares({2, 2}, {.epsilon = 0}), {0.5, 0.5});
}

TEST(Choice, ANegativeRowHasABest) {
  expect_shares(shares({-1, -3, -2}, {.epsilon = 0}), {1, 0, 0});
}

TEST(Choice, ExploringRangesOverAllowedActionsOnly) {
  expect_shares(shares({kForbidden, 1, 0, kForbidden, 0}, {.epsilon = 0.3}), {0, 0.8, 0.1, 0, 0.1});
}

TEST(Choice, SoftmaxFollowsItsWeights) {
  const Settings softmax{.exploration = Exploration::kSoftmax, .temperature = 2};
  expect_shares(shares({1e6, kForbidden, 1e6 + 2 * std::log(3)}, softmax), {0.25, 0, 0.75});
}

TEST(Choice, UcbTriesTheUntriedAndThenWeighsVisits) {
  const auto pick = [](std::array<double, 3> visits, double c) {
    return Ucb<>{c, visits.data()}
        .sample(std::array{1.0, 0.5, kForbidden}, std::uint64_t{0}, visits.data())
        .action;
  };
  EXPECT_EQ(pick({9, 0, 0}, 0), 1U);
  // The bonuses differ by c × sqrt(ln 10) × (1 - 1/3), which passes 0.5 at c = 0.494.
  EXPECT_EQ(pick({9, 1, 0}, 0.49), 0U);
  EXPECT_EQ(pick({9, 1, 0}, 0.50), 1U);
}

TEST(Choice, ExpectationsSkipForbiddenActions) {
  const std::array row{4.0, kForbidden, 0.0};
  EXPECT_DOUBLE_EQ(EpsilonGreedy<>{0.5}.expectation(row), 3);
  std::array<double, 3> scratch{};
  EXPECT_NEAR(Softmax<>{4 / std::log(3)}.expectation(row, scratch.data()), 3, 1e-14);
}

TEST(Choice, ProbabilitiesSumToOneAndGiveTheExpectation) {
  EXPECT_TRUE(rc::check([] {
    const auto small = [](int least, int most) {
      return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
    };
    std::vector<double> row(small(1, 6));
    std::vector<double> visits;
    for (double& value : row) {
      value = &value != row.data() && small(0, 3) == 0 ? kForbidden : small(-2, 2);
      visits.push_back(value == kForbidden ? 0 : small(0, 4));
    }
    const Settings settings{.exploration = static_cast<Exploration>(small(0, 2)),
                            .epsilon = small(0, 4) / 4.0,
                            .temperature = 1.5,
                            .ties = Ties::kFirst,
                            .max_steps = 1};
    const BehaviourPolicy<Scalar> policy(loop_flags_of(settings), hyperparameters_of(settings),
                                         settings.epsilon, visits.data());
    std::vector<double> chances(row.size());
    const double expectation = policy.expectation(row, chances.data());
    policy.probabilities(row, chances.data());
    double mean = 0;
    for (std::size_t a = 0; a < row.size(); ++a) {
      RC_ASSERT(chances[a] >= 0);
      if (row[a] == kForbidden) RC_ASSERT(chances[a] == 0);
      if (chances[a] > 0) mean += chances[a] * row[a];
    }
    RC_ASSERT(std::abs(std::accumulate(chances.begin(), chances.end(), -1.0)) < 1e-12);
    RC_ASSERT(std::abs(mean - expectation) < 1e-12);
  }));
}

TEST(Choice, UcbSharesItsUntriedActions) {
  expect_shares(shares({0, kForbidden, 5}, {.exploration = Exploration::kUcb}), {0.5, 0, 0.5});
}

TEST(Schedules, EpsilonDecaysToItsMinimum) {
  const Settings settings{.epsilon = 1, .epsilon_decay = 0.5, .epsilon_min = 0.1, .max_steps = 9};
  Progress<Scalar> progress = first_progress(settings);
  for (const double epsilon : {1.0, 0.5, 0.25, 0.125, 0.1, 0.1}) {
    count_step(loop_flags_of(settings), hyperparameters_of(settings), progress, 0, false, false);
    EXPECT_EQ(progress.epsilon, epsilon);
    count_step(loop_flags_of(settings), hyperparameters_of(settings), progress, 0, true, false);
  }
}

}  // namespace
}  // namespace qtab
