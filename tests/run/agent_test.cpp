#include "qtab/run/agent.h"

#include <gmock/gmock.h>

#include <array>

#include "qtab/algorithms/registry.h"
#include "support/refusal.h"

namespace qtab {
namespace {

using Flags = std::array<std::uint8_t, 2>;

TEST(Agent, SplitsTiesEvenly) {
  Agent agent(start_run(Outline{1, 4}, {.epsilon = 0}, std::vector<double>{0, 1, 1, 0}));
  std::array<int, 4> taken{};
  for (int i = 0; i < 1000; ++i) ++taken.at(agent.act(0));
  EXPECT_EQ(taken[1] + taken[2], 1000);
  EXPECT_NEAR(taken[1], 500, 60);
}

TEST(Agent, BootstrapsFromAllowedActionsOnly) {
  Agent agent(
      start_run(Outline{2, 2}, {.alpha = 1, .gamma = 0.9}, std::vector<double>{0, 0, -5, 0}));
  agent.observe(0, 0, {.next = 1, .reward = -1}, Flags{1, 0});
  EXPECT_EQ(agent.run().q()[0], -5.5);
}

TEST(Agent, MonteCarloRefusesAnEpisodeThatItCannotKeep) {
  qtab::Run run = start_run(Outline{1, 1}, {.algorithm = Algorithm::kMonteCarlo});
  std::any_cast<MonteCarlo::Memory&>(run.state.memory).records.resize(longest_kept_episode(1) - 1);
  Agent agent(std::move(run));
  EXPECT_THAT(refusal([&] { agent.observe(0, 0, {.next = 0}); }),
              ::testing::HasSubstr("step 10000000 must end it"));
}

TEST(Agent, SarsaTakesTheActionThatItLearnedFrom) {
  const Settings settings{.algorithm = Algorithm::kSarsa, .alpha = 1, .gamma = 1, .epsilon = 1};
  Agent agent(start_run(Outline{2, 2}, settings, std::vector<double>{0, 0, 0, 1}));
  for (int i = 0; i < 50; ++i) {
    agent.observe(0, 0, {.next = 1});
    EXPECT_EQ(agent.act(1), agent.run().q()[0]);
  }
}

TEST(Agent, SarsaLearnsFromAGivenNextAction) {
  const Settings settings{.algorithm = Algorithm::kSarsa, .alpha = 1, .gamma = 1, .epsilon = 0};
  Agent agent(start_run(Outline{2, 2}, settings, std::vector<double>{0, 0, -3, 7}));
  agent.observe(0, 0, {.next = 1, .reward = 1}, {}, 0);
  EXPECT_EQ(agent.run().q()[0], -2);
  // The caller has that action already, so `act` makes a choice of its own.
  EXPECT_EQ(agent.act(1), 1);
  agent.observe(0, 1, {.next = 1, .reward = 1, .terminated = true}, {}, 99);
  EXPECT_EQ(agent.run().q()[1], 1);
  EXPECT_EQ(refusal([&] { agent.observe(0, 0, {}, {}, 2); }), "next action 2 is not from 0 to 1");
  EXPECT_EQ(refusal([&] {
              agent.observe(0, 0, {.next = 1}, Flags{1, 0}, 1);
            }),
            "next action 1 is not allowed in state 1");
}

TEST(Agent, AnActionKeepsItsValueWhileItIsMasked) {
  Agent agent(start_run(Outline{1, 2}, {.epsilon = 0}, std::vector<double>{7, 1}));
  EXPECT_EQ(agent.act(0, Flags{0, 1}), 1);
  EXPECT_EQ(agent.act(0, Flags{1, 1}), 0);
  EXPECT_EQ(agent.run().q()[0], 7);
}

TEST(Agent, RefusesWhatIsOutOfRange) {
  Agent agent(Outline{2, 2}, {});
  EXPECT_EQ(refusal([&] { agent.act(2); }), "state 2 is not from 0 to 1");
  EXPECT_EQ(refusal([&] { agent.observe(0, -1, {}); }), "action -1 is not from 0 to 1");
  EXPECT_EQ(refusal([&] { agent.observe(0, 0, {.next = 5}); }), "state 5 is not from 0 to 1");
}

}  // namespace
}  // namespace qtab
