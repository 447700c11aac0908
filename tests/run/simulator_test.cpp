#include "qtab/run/simulator.h"

#include <gmock/gmock.h>

#include <array>

#include "qtab/io/results/agent_file.h"
#include "qtab/run/rollouts.h"
#include "support/refusal.h"

namespace qtab {
namespace {

/// One state. Every part of its answers can be set, so that one type serves all the tests.
struct Puppet {
  Transition answer;
  std::vector<std::uint8_t> allowed = {};
  std::array<int, 2> taken = {};
  int resets_left = 1'000'000;

  State reset() {
    if (resets_left-- == 0) throw InputError("worn out");
    return 0;
  }
  Transition step(Action action) {
    ++taken.at(action);
    return answer;
  }
  const std::vector<std::uint8_t>& mask() const { return allowed; }
};

struct NeverSteps {
  static State reset() { return 0; }
};
static_assert(Simulator<Puppet> && !Simulator<NeverSteps>);

Run trained_in(Puppet& puppet, const Settings& settings) {
  Run run = start_run(Outline{1, 2}, settings);
  train(run, puppet);
  return run;
}

TEST(Simulator, BootstrapsAtTheStepLimitButNotAtTheEnd) {
  Puppet endless{{.reward = 1}};
  const auto cut_off =
      trained_in(endless, {.alpha = 0.5, .gamma = 0.9, .steps = 2000, .max_steps = 5});
  EXPECT_NEAR(cut_off.state.table.best(0).value, 10, 1e-9);
  EXPECT_EQ(cut_off.totals().episodes, 400U);
  Puppet ending{{.reward = 1, .terminated = true}};
  EXPECT_EQ(trained_in(ending, {.gamma = 1, .steps = 100}).state.table.best(0).value, 1);
}

TEST(Simulator, KeepsToItsMask) {
  Puppet puppet{{}, {0, 1}};
  const auto run = trained_in(puppet, {.epsilon = 1, .steps = 100});
  EXPECT_THAT(puppet.taken, testing::ElementsAre(0, 100));
  EXPECT_EQ(run.q()[0], kForbidden);
  const std::array<std::uint8_t, 2> other = {1, 0};
  EXPECT_EQ(greedy_action(run.state.table, 0), 1);
  EXPECT_EQ(greedy_action(run.state.table, 0, other), 0);
}

TEST(Simulator, FaultsAreNamed) {
  const auto fault_of = [](Puppet puppet) {
    return refusal([&] { trained_in(puppet, {.steps = 10}); });
  };
  EXPECT_EQ(fault_of({{.next = 1}}), "state 1 is not from 0 to 0");
  EXPECT_THAT(fault_of({{.reward = kUnknown}}), testing::HasSubstr("reward nan"));
  EXPECT_THAT(fault_of({{}, {0, 0}}), testing::HasSubstr("allows no action"));
}

TEST(Simulator, ARunOutlivesItsSimulatorsFailure) {
  Puppet puppet{.answer = {.terminated = true}, .resets_left = 3};
  auto run = start_run(Outline{1, 2}, {.episodes = 10});
  run.spaces = "a note";
  EXPECT_EQ(refusal([&] { train(run, puppet); }), "worn out");
  std::string bytes;
  write_agent(run, [&](std::string_view piece) { bytes += piece; });
  const auto saved = parse_agent(bytes, "saved");
  EXPECT_EQ(saved.totals().episodes, 3U);
  EXPECT_EQ(saved.spaces, "a note");
}

TEST(Rollouts, StopAtTheStepLimitAndGoOnUntilBothCountsAreMet) {
  Puppet puppet{{.reward = 1}};
  const Table table(2, {0, 1});
  const Rollouts rollouts =
      roll_out(table, puppet, {.gamma = 0.5, .max_steps = 3, .episodes = 2, .steps = 10});
  EXPECT_EQ(rollouts.episodes, 4U);
  EXPECT_EQ(rollouts.value.mean, 1.75);
  EXPECT_EQ(rollouts.episode_return.low, 3);
  EXPECT_TRUE(std::isnan(rollouts.success.mean));
  EXPECT_THAT(puppet.taken, testing::ElementsAre(0, 12));
}

TEST(Rollouts, TakeWhatThePlanLeavesOutFromTheRunOrTheDefaults) {
  Puppet puppet{{.reward = 1}};
  const auto run = trained_in(puppet, {.gamma = 0.5, .steps = 10, .max_steps = 3});
  EXPECT_EQ(roll_out(run, puppet).value.mean, 1.75);
  const Rollouts bare = roll_out(run.state.table, puppet, {.episodes = 1});
  EXPECT_EQ(bare.length.mean, 1000);
  EXPECT_NEAR(bare.value.mean, 100, 0.01);
  for (const RolloutPlan& bad : {RolloutPlan{.gamma = 1.5}, RolloutPlan{.gamma = kUnknown},
                                 RolloutPlan{.max_steps = 0}, RolloutPlan{.episodes = 0}}) {
    EXPECT_THROW(roll_out(run, puppet, bad), InputError);
  }
}

struct MaskedByState : Puppet {
  static std::array<std::uint8_t, 2> mask(State /*state*/) { return {0, 1}; }
};
struct MaskAsData {
  std::vector<bool> mask;
};
static_assert(names_a_mask<MaskAsData>() && !names_a_mask<NeverSteps>());

TEST(Simulator, ItsMaskMayTakeTheState) {
  MaskedByState puppet{};
  auto run = start_run(Outline{1, 2}, {.epsilon = 1, .steps = 100});
  train(run, puppet);
  roll_out(Table(2, {1, 0}), puppet, {.max_steps = 5, .episodes = 1});
  EXPECT_THAT(puppet.taken, testing::ElementsAre(0, 105));
}

}  // namespace
}  // namespace qtab
