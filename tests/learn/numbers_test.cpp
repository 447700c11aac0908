#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "backends/scalar/sampled_world.h"
#include "qtab/model/builder.h"

namespace qtab {
namespace {

TEST(Elementary, AgreesWithLibm) {
  auto stream = seeded_stream(1, StreamUse::kAgent);
  for (int i = 0; i < 20'000; ++i) {
    const double unit = uniform(stream.next());
    const double x = (unit - 0.5) * (i % 2 == 0 ? 1400 : 3);
    ASSERT_NEAR(exponential(x) / std::exp(x), 1, 1e-15) << x;
    ASSERT_NEAR(logarithm(std::exp(x)), std::log(std::exp(x)), 1e-15 * std::abs(x)) << x;
    ASSERT_NEAR(power(unit, 0.7) / std::pow(unit, 0.7), 1, 1e-14) << unit;
    ASSERT_NEAR(sine(3.14 * (unit - 0.5)), std::sin(3.14 * (unit - 0.5)), 1e-15);
  }
  EXPECT_EQ(exponential(kForbidden), 0);
  EXPECT_EQ(exponential(0.0), 1);
  EXPECT_EQ(logarithm(1.0), 0);
}

TEST(Random, TheStreamIsXoroshiro128PlusPlus) {
  // From the definition at state (1, 2): rotl(3, 17) + 1, and the state after it.
  Stream<std::uint64_t> stream{1, 2};
  EXPECT_EQ(stream.next(), 393217U);
  EXPECT_EQ(stream.low, (std::uint64_t{1} << 49) ^ 3 ^ (3 << 21));
  EXPECT_EQ(stream.high, std::uint64_t{3} << 28);
}

TEST(Random, NormalNumbersHaveTheNormalDistribution) {
  constexpr int kCount = 100'000;
  auto stream = seeded_stream(2, StreamUse::kWorld);
  std::map<double, int> below_point = {{-2.5, 0}, {-1, 0}, {0, 0}, {0.5, 0}, {2, 0}};
  for (int i = 0; i < kCount; ++i) {
    const double z = normal(stream.next());
    for (auto& [point, count] : below_point) count += z < point ? 1 : 0;
  }
  for (const auto& [point, count] : below_point) {
    const double share = std::erfc(-point / std::sqrt(2)) / 2;
    EXPECT_NEAR(double(count) / kCount, share, 4 * std::sqrt(share * (1 - share) / kCount));
  }
}

/// State i starts with chance `chances[i]`, and action 0 leads to it with the same chance.
void expect_sampled_as_given(const std::vector<double>& chances, bool odd_one_out) {
  constexpr int kCount = 50'000;
  ModelBuilder builder(chances.size(), 2);
  for (State state = 0; state < chances.size(); ++state) {
    builder.add_start(state, chances[state]);
    for (State next = 0; next < chances.size(); ++next) {
      builder.add(state, 0, next, {chances[next], double(next), next == 1});
    }
    for (int half = 0; odd_one_out && half < 2; ++half) builder.add(state, 1, 0, {0.5});
  }
  const Model model = std::move(builder).build();
  const Sampler sampler(model);
  ASSERT_EQ(sampler.view.shared == 0, odd_one_out || chances.size() > Sampler::kMostShared);
  SampledWorld world(sampler);
  auto stream = seeded_stream(3, StreamUse::kWorld);
  std::vector<double> starts(chances.size());
  std::vector<double> moves(chances.size());
  for (int i = 0; i < kCount; ++i) {
    const State start = world.first_start(stream);
    const Transition move = world.sample(stream, model.pair(start, 0));
    ASSERT_EQ(move.reward, move.next);
    ASSERT_EQ(move.terminated, move.next == 1);
    starts[start] += 1.0 / kCount;
    moves[move.next] += 1.0 / kCount;
  }
  for (std::size_t i = 0; i < chances.size(); ++i) {
    EXPECT_NEAR(starts[i], chances[i], 4 * std::sqrt(chances[i] / kCount));
    EXPECT_NEAR(moves[i], chances[i], 4 * std::sqrt(chances[i] / kCount));
  }
}

TEST(Sampler, DrawsOutcomesAndStartsWithTheirProbabilities) {
  for (const bool odd_one_out : {false, true}) {
    expect_sampled_as_given({0.9, 0.1}, odd_one_out);
    expect_sampled_as_given({0.3, 0.001, 0.35, 0.049, 0.3}, odd_one_out);
    expect_sampled_as_given(std::vector(12, 1.0 / 12), odd_one_out);
    expect_sampled_as_given({0.01, 0.02, 0.4, 0.03, 0.04, 0.2, 0.05, 0.06, 0.07, 0.12},
                            odd_one_out);
  }
}

}  // namespace
}  // namespace qtab
