#include "qtab/sweep/simulators.h"

#include <gmock/gmock.h>

#include <random>

#include "support/refusal.h"

namespace qtab {
namespace {

/// One step an episode. Action 1 wins with this chance, and action 0 never. It cannot be moved.
class Lottery {
 public:
  Lottery(std::uint64_t seed, double chance) : random_(seed), chance_(chance) {}
  Lottery(Lottery&&) = delete;

  static State reset() { return 0; }
  Transition step(Action action) {
    const bool won = action == 1 && uniform(std::uint64_t{random_()}) < chance_;
    return {.reward = won ? 1.0 : 0.0, .terminated = true, .goal = won};
  }

 private:
  std::mt19937_64 random_;
  double chance_;
};

constexpr Outline kLottery{.states = 1, .actions = 2};

auto lotteries(double chance) {
  return [=](std::uint64_t seed) { return Lottery(seed, chance); };
}

TEST(SimulatorSweep, EachRunEqualsTrainOnAnyNumberOfThreads) {
  const auto cells =
      cross_product({{"algorithm", {"sarsa", "dyna-q"}}, {"steps", {"300"}}, {"seed", {"7"}}});
  const SweepPlan plan{.cells = cells, .runs = 10};
  for (const std::size_t threads : {1, 3}) {
    std::vector<std::vector<double>> tables(plan.total_runs());
    const auto keep = [&](std::uint64_t run, const RunState& state) {
      tables[run] = state.table.values();
    };
    sweep(kLottery, lotteries(0.3), plan, {.threads = threads, .on_state = keep});
    for (std::uint64_t index = 0; index < tables.size(); ++index) {
      qtab::Run run = start_run(kLottery, plan.settings_of(index));
      Lottery lottery(run.settings.seed, 0.3);
      train(run, lottery);
      EXPECT_EQ(run.q(), tables[index]) << index;
    }
  }
}

TEST(SimulatorSweep, RolloutsGiveIntervalsThatCoverTheTruth) {
  SweepPlan plan{.cells = {}, .runs = 20, .eval_episodes = 30};
  for (std::uint64_t cell = 0; cell < 200; ++cell) {
    plan.cells.push_back({.epsilon = 1, .steps = 100, .seed = cell * plan.runs});
  }
  int covered = 0;
  for (const CellSummary& cell : sweep(kLottery, lotteries(0.3), plan).cells) {
    const Estimate value = cell.figures[kGreedyValue];
    covered += value.low < 0.3 && 0.3 < value.high ? 1 : 0;
    EXPECT_TRUE(std::isnan(cell.figures[kGap].mean));
  }
  EXPECT_NEAR(covered, 190, 8);
}

TEST(SimulatorSweep, ARunThatMeetsNoGoalHasNoSuccessOnlyIfNoRunDoes) {
  const SweepPlan plan{.cells = {{.epsilon = 1, .steps = 50}}, .runs = 4};
  const auto one_lucky = [](std::uint64_t seed) { return Lottery(seed, seed == 2 ? 1 : 0); };
  const auto figures = sweep(kLottery, one_lucky, plan).cells[0].figures;
  EXPECT_NEAR(figures[kTrainingSuccess].mean, 0.125, 0.05);
  EXPECT_EQ(figures[kGreedySuccess].mean, 0);
  EXPECT_EQ(sweep(kLottery, lotteries(0), plan).cells[0].figures[kGreedySuccess].null_runs, 4U);
}

TEST(SimulatorSweep, AFaultOnAnyThreadReachesTheCaller) {
  const auto fails_once = [](std::uint64_t seed) {
    if (seed == 13) throw InputError("no such lottery");
    return Lottery(seed, 0.5);
  };
  const SweepPlan plan{.cells = {{.steps = 50}}, .runs = 30};
  EXPECT_EQ(refusal([&] { sweep(kLottery, fails_once, plan, {.threads = 3}); }), "no such lottery");
}

}  // namespace
}  // namespace qtab
