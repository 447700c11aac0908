#include "qtab/run/own_rule.h"

#include <gtest/gtest.h>

#include <random>

#include "qtab/qtab.h"

namespace qtab {
namespace {

Algorithm busy_rule() {
  const auto update = [](auto& t) {
    const auto slow = t.table("slow");
    const auto next = minimum(t.q(t.next_state), slow(t.next_state));
    const auto future = (t.next_policy * next).sum() + next[t.next_action] + next.max();
    const auto bonus = t.uniform() / sqrt(t.visits(t.state).sum() + 1);
    const auto target = t.reward + bonus + t.gamma * future / 3;
    t.q(t.state, t.action) += t.alpha * (target - t.q(t.state, t.action));
    slow(t.next_state) += t.setting("tau") * (t.q(t.next_state) - slow(t.next_state));
    slow(t.state, t.q(t.state).argmax()) = where(t.truncated, log(exp(bonus)), t.state / 100);
  };
  return rule("busy", update, {.tables = {"slow"}, .settings = {{"tau", 0.1}}});
}

TEST(OwnRule, AGenericLambdaGivesTheBuiltInsBits) {
  const Algorithm own = rule("watkins", [](auto& t) {
    const auto target = t.reward + t.gamma * t.q(t.next_state).max();
    t.q(t.state, t.action) += t.alpha * (target - t.q(t.state, t.action));
  });
  const auto lake = std::make_shared<World>(open_world("FrozenLake-v1"));
  qtab::Run ours = start_run(lake, {.algorithm = own, .steps = 2000});
  qtab::Run theirs = start_run(lake, {.steps = 2000});
  train(ours);
  train(theirs);
  EXPECT_EQ(ours.q(), theirs.q());
}

TEST(OwnRule, EveryInstructionSetGivesTheSameTables) {
  for (const World& world : {open_world("Grid3x3"), open_world("MaximizationBias"),
                             open_world("taxi", {{"mask", "true"}})}) {
    std::vector<std::vector<double>> first;
    for (const std::string& set : instruction_sets()) {
      std::vector<std::vector<double>> tables(22);
      const auto keep = [&](std::uint64_t index, const RunState& state) {
        tables[2 * index] = state.table.values();
        tables[2 * index + 1] = state.estimates.at(0).values();
      };
      sweep(world, {{{.algorithm = busy_rule(), .steps = 150, .max_steps = 9}}, 11},
            {.threads = 1, .instruction_set = set, .on_state = keep});
      if (first.empty()) first = tables;
      EXPECT_TRUE(tables == first) << world.name << " with " << set;
    }
  }
}

TEST(OwnRule, ADamagedProgramIsRefusedOrRunsSafely) {
  const std::string text = definition_of(busy_rule());
  const World world = open_world("Grid3x3");
  std::mt19937 dice(1);
  int ran = 0;
  for (int trial = 0; trial < 600; ++trial) {
    std::string damaged = text;
    damaged[text.find_first_of("0123456789", dice() % (text.size() - 2))] =
        "0123456789 -"[dice() % 12];
    try {
      const Settings settings = with_assignments({.steps = 20}, {{"algorithm", damaged}});
      ran += sweep(world, {{settings}, 5}, {.threads = 1}).steps == 100 ? 1 : 0;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find("rule"), std::string::npos) << error.what();
    }
  }
  EXPECT_GT(ran, 100);
  EXPECT_LT(ran, 550);
}

}  // namespace
}  // namespace qtab
