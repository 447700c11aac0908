#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "exact/reference.h"
#include "qtab/exact/judge.h"
#include "qtab/exact/solve.h"
#include "support/refusal.h"

namespace qtab::reference {
namespace {

// Each case covers several seeds, since these worlds are tiny and the odd ones rare.
void for_tiny_models(void (*property)(const Model&, unsigned)) {
  EXPECT_TRUE(rc::check([&] {
    const unsigned first = *rc::gen::resize(100, rc::gen::inRange(0U, 1U << 30));
    for (unsigned seed = first; seed < first + 3; ++seed) {
      RC_LOG() << "seed " << seed << "\n";
      property(tiny_model(seed), seed);
    }
  }));
}

TEST(Properties, ScoresMatchADenseSolveAndPlainInduction) {
  for_tiny_models([](const Model& model, unsigned seed) {
    const auto policy = some_policy(model, seed);
    const double gamma = std::array{0.0, 0.5, 0.99, 0.999999}[seed / 64 % 4];
    const int steps = std::array{1, 3, 40, 301}[seed / 256 % 4];
    const Score score = Judge(model).score(policy, gamma, steps);
    RC_ASSERT(close(score.value, at_start(model, dense_values(model, policy, gamma))));
    RC_ASSERT(close(score.episode_return, at_start(model, induct(model, policy, 1, steps))));
    RC_ASSERT(close(score.success, at_start(model, induct(model, policy, 1, steps, true))));
  });
}

TEST(Properties, AStochasticPolicyScoresAsTheMixedWorldDoes) {
  for_tiny_models([](const Model& model, unsigned seed) {
    // The same world with one action a state, which mixes the real ones as the policy does.
    ModelBuilder mixed(model.states(), 1);
    std::vector<double> chances;
    for (State state = 0; state < model.states(); ++state) {
      const double first = model.allowed(state, 0) ? (seed >> 2 * state) % 4 / 3.0 : 0;
      for (const Action action : {0, 1}) {
        chances.push_back(action == 0 ? first : 1 - first);
        for (const Outcome outcome : model.outcomes(state, action)) {
          Effect effect = model.effect(outcome);
          effect.probability *= chances.back();
          if (effect.probability > 0) mixed.add(state, 0, outcome.next, effect);
        }
      }
    }
    const Model chain = std::move(mixed).build();
    const std::vector<Action> only(model.states());
    const Score score = Judge(model).score(StochasticPolicy{chances}, 0.9, 40);
    RC_ASSERT(close(score.value, at_start(model, dense_values(chain, only, 0.9))));
    RC_ASSERT(close(score.episode_return, at_start(model, induct(chain, only, 1, 40))));
    RC_ASSERT(close(score.success, at_start(model, induct(chain, only, 1, 40, true))));
  });
}

TEST(Judge, AStochasticPolicyMustBeOne) {
  const Model model = model_of(1, 3, {{0, 0, 0}, {0, 1, 0}});
  const auto fault_of = [&](const std::vector<double>& chances) {
    return refusal([&] { Judge(model).score(StochasticPolicy{chances}, 0.9, 5); });
  };
  EXPECT_EQ(fault_of({0.5, 0.5, 0}), "");
  EXPECT_EQ(fault_of({0.5, 0.25, 0}), "state 0: the policy's probabilities sum to 0.75, not 1");
  EXPECT_EQ(fault_of({1.5, -0.5, 0}), "state 0, action 1: -0.5 is not a probability");
  EXPECT_EQ(fault_of({0.5, 0, 0.5}), "state 0: the policy's action 2 is not allowed");
  EXPECT_NE(fault_of({1}), "");
}

TEST(Properties, NoPolicyBeatsTheDiscountedOptimum) {
  for_tiny_models([](const Model& model, unsigned seed) {
    const double gamma = std::array{0.0, 0.5, 0.99, 0.999999}[seed / 64 % 4];
    const Solution solution = solve_exactly(model, gamma);
    RC_ASSERT(close(solution.value, best_by_enumeration(model, gamma)));
    RC_ASSERT(close(solution.value, at_start(model, dense_values(model, solution.policy, gamma))));
  });
}

TEST(Properties, UndiscountedValuesAreTheLimitOfDiscountedOnes) {
  if (std::numeric_limits<long double>::digits < 64) GTEST_SKIP() << "needs a wide long double";
  for_tiny_models([](const Model& model, unsigned seed) {
    const auto policy = some_policy(model, seed);
    RC_ASSERT(is_limit(Judge(model).value(policy, 1),
                       at_start(model, dense_values(model, policy, kAlmostOne))));
    const Solution solution = solve_exactly(model, 1);
    RC_ASSERT(is_limit(solution.value, best_by_enumeration(model, kAlmostOne)));
    RC_ASSERT(is_limit(solution.value,
                       at_start(model, dense_values(model, solution.policy, kAlmostOne))));
  });
}

TEST(Properties, BestFiguresMatchPlainInduction) {
  for_tiny_models([](const Model& model, unsigned seed) {
    const int steps = std::array{1, 3, 40, 301}[seed / 64 % 4];
    RC_ASSERT(close(best_return(model, steps), at_start(model, induct(model, {}, 1, steps))));
    RC_ASSERT(
        close(best_success(model, steps), at_start(model, induct(model, {}, 1, steps, true))));
  });
}

TEST(Properties, HugeLimitsAgreeWithTheUnlimitedValue) {
  for_tiny_models([](const Model& model, unsigned seed) {
    const auto policy = some_policy(model, seed);
    const Score score = Judge(model).score(policy, 1, kMaxCount);
    if (std::isfinite(score.value)) RC_ASSERT(close(score.episode_return, score.value));
    if (std::isinf(score.value)) RC_ASSERT((score.episode_return > 0) == (score.value > 0));
    if (std::isinf(score.value)) RC_ASSERT(std::abs(score.episode_return) > 1e9);
    const double best = best_return(model, kMaxCount);
    RC_ASSERT(best >= score.episode_return || close(best, score.episode_return));
  });
}

// These sizes take the sweeps and the iterative evaluation, which tiny worlds never do.
TEST(Properties, LargerWorldsSatisfyBellmansEquation) {
  unsigned seed = 0;
  for (const State reach : {0, 2}) {
    for (const unsigned ending_in : {20U, 1U << 30}) {
      for (const double gamma : {0.9, 0.9999}) {
        const Model model = random_model(++seed, {1200, 3, 4, ending_in, reach});
        const Solution solution = solve_exactly(model, gamma);
        const auto value = [&](State state) {
          const auto row = std::span(solution.q).subspan(model.pair(state, 0), model.actions());
          return *std::max_element(row.begin(), row.end());
        };
        double worst = 0;
        double largest = 0;
        for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
          double q = 0;
          for (const Outcome outcome : model.outcomes(pair)) {
            const Effect& effect = model.effect(outcome);
            q += effect.probability *
                 (effect.reward + (effect.terminated ? 0 : gamma * value(outcome.next)));
          }
          if (!model.outcomes(pair).empty())
            worst = std::max(worst, std::abs(q - solution.q[pair]));
          largest = std::max(largest, std::abs(q));
        }
        EXPECT_LE(worst / (1 - gamma), 1e-9 * largest) << seed;
        EXPECT_NEAR(Judge(model).value(solution.policy, gamma), solution.value, 1e-9 * largest);
      }
    }
  }
}

TEST(Properties, AJudgeForgetsEarlierCalls) {
  for (const unsigned branching : {1, 3}) {
    const Model model = random_model(branching, {60, 3, branching, 30});
    Judge used(model);
    for (unsigned seed = 0; seed < 20; ++seed) {
      const auto policy = some_policy(model, seed);
      used.score_random(1, 50);
      const Score again = used.score(policy, 0.99, 500);
      const Score fresh = Judge(model).score(policy, 0.99, 500);
      EXPECT_EQ(again.value, fresh.value);
      EXPECT_EQ(again.value, used.value(policy, 0.99));
      EXPECT_EQ(again.episode_return, fresh.episode_return);
      EXPECT_EQ(again.success, fresh.success);
    }
  }
}

}  // namespace
}  // namespace qtab::reference
