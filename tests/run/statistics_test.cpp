#include "qtab/run/statistics.h"

#include <gtest/gtest.h>

#include <cmath>

#include "qtab/sweep/summary.h"

namespace qtab {
namespace {

Sample sample_of(std::initializer_list<double> values) {
  Sample sample;
  for (const double value : values) sample.add(value);
  return sample;
}

TEST(Statistics, StudentsQuantileMatchesTheTables) {
  for (const auto& [degrees, point] : {std::pair{1, 12.7062047},
                                       {2, 4.3026527},
                                       {9, 2.2621572},
                                       {30, 2.0422725},
                                       {200, 1.9718962},
                                       {1000, 1.9623391}}) {
    EXPECT_NEAR(student_quantile(degrees), point, 1e-6);
  }
}

TEST(Statistics, AnIntervalNeedsTwoRunsAndNoNull) {
  const Estimate estimate = sample_of({1, 2, 3}).estimate();
  EXPECT_EQ(estimate.mean, 2);
  EXPECT_NEAR(estimate.high, 2 + 4.3026527 / std::sqrt(3), 1e-6);
  EXPECT_EQ(sample_of({1, 2, 3}).estimate(0).low, 0);
  EXPECT_TRUE(std::isnan(sample_of({1}).estimate().low));
  EXPECT_TRUE(std::isnan(sample_of({1, 2, -INFINITY}).estimate().mean));
  EXPECT_EQ(sample_of({1, NAN, -INFINITY}).estimate().null_runs, 2U);
}

TEST(Statistics, WelchsTestAndWilsonsInterval) {
  // The standard error of the difference is 0.816, and t with 4 degrees is 2.776.
  EXPECT_FALSE(sample_of({1, 2, 3}).differs_from(sample_of({3.2, 4.2, 5.2})));
  EXPECT_TRUE(sample_of({1, 2, 3}).differs_from(sample_of({3.3, 4.3, 5.3})));
  EXPECT_NEAR(share_estimate(0, 10).high, 0.277533, 1e-6);
  EXPECT_NEAR(share_estimate(5, 10).low, 0.236593, 1e-6);
}

TEST(SweepSummary, StepsToAGapCountFromWhenARunStaysWithinIt) {
  const SweepPlan plan{{{.steps = 40}}, 4, {}, 4};
  SweepSummary summary(plan, {{1, 1, 1}});
  std::uint64_t index = 0;
  for (const auto& values : {std::array{1, 1, 1, 1}, {1, 0, 1, 1}, {0, 0, 0, 1}, {1, 1, 1, 0}}) {
    RunResult run{index++};
    for (const int value : values) {
      run.end.so_far.steps += 10;
      run.end.greedy.value = value;
      run.curve.push_back(run.end);
    }
    summary.add(run);
  }
  const CellSummary cell = summary.finish().cells[0];
  EXPECT_EQ(cell.steps_to_gap.lower_quartile, 10);
  EXPECT_EQ(cell.steps_to_gap.median, 30);
  EXPECT_EQ(cell.steps_to_gap.upper_quartile, 40);
  EXPECT_EQ(cell.failed.mean, 0.25);
  EXPECT_EQ(cell.worst_seed, 3U);
  EXPECT_EQ(cell.curve[1][kGap].mean, 0.5);
}

}  // namespace
}  // namespace qtab
