#include "qtab/view/report.h"

#include <gmock/gmock.h>

#include "qtab/algorithms/registry.h"
#include "qtab/model/builder.h"
#include "qtab/run/agent.h"
#include "qtab/run/train.h"
#include "qtab/sweep/sweep.h"
#include "qtab/worlds/builtins.h"
#include "qtab/worlds/generate.h"
#include "qtab/worlds/plain_map.h"
#include "support/refusal.h"
#include "view/report/markup.h"

namespace qtab {
namespace {

constexpr std::size_t kLargestPage = 5'000'000;

/// Pages are long, so a failure names only what was looked for.
bool says(const std::string& page, std::string_view text) { return page.find(text) != page.npos; }

World named_world(const char* name) { return find_builtin(name)->open(); }

Run trained_in(World world, const Settings& settings) {
  Run run = start_run(std::make_shared<World>(std::move(world)), settings);
  train(run);
  return run;
}

std::string page_for(World world, const Settings& settings) {
  const Run run = trained_in(std::move(world), settings);
  const Assessment assessment = assess(run);
  std::string page = run_report(run, &assessment);
  EXPECT_LT(page.size(), kLargestPage);
  EXPECT_FALSE(says(page, "nan ") || says(page, "nan\"") || says(page, "inf\""));
  return page;
}

/// One state that is never left.
World treadmill() {
  ModelBuilder builder(1, 2);
  for (const Action action : {0, 1}) builder.add(0, action, 0, {1, 1});
  builder.add_start(0, 1);
  return {"treadmill", std::move(builder).build()};
}

TEST(Report, KeepsAllOfAShortRunOfEveryAlgorithm) {
  for (int number = 0; number <= static_cast<int>(Algorithm::kPrioritizedSweeping); ++number) {
    const Settings settings{.algorithm = static_cast<Algorithm>(number), .episodes = 5};
    EXPECT_TRUE(says(page_for(named_world("FrozenLake"), settings), "every episode and step"))
        << number;
  }
}

TEST(Report, CutsAnEndlessEpisodeShort) {
  const std::string page = page_for(treadmill(), {.steps = 1'000'000, .max_steps = 2'000'000});
  EXPECT_TRUE(says(page, "No episode finished"));
  EXPECT_TRUE(says(page, "of the 1,000,000 steps"));
}

TEST(Report, ShowsExactValuesThatAreUnboundedOrUnknown) {
  const qtab::Run run = trained_in(treadmill(), {.episodes = 3, .max_steps = 5});
  Assessment assessment = assess(run);
  assessment.solution.q.assign(2, std::numeric_limits<double>::infinity());
  EXPECT_TRUE(says(run_report(run, &assessment), ">∞<"));
  assessment = {};
  assessment.gap = kUnknown;
  const std::string page = run_report(run, &assessment);
  EXPECT_TRUE(says(page, ">unknown<"));
  EXPECT_FALSE(says(page, "data-view=\"Error"));
}

TEST(Report, ShowsTheBusiestOfManyActions) {
  EXPECT_TRUE(says(page_for(generate_mdp(3, 2000, 1, 0), {.steps = 50}), "16 of 2,000 actions"));
}

TEST(Report, DrawsMapsOfOneRowOrColumn) {
  for (const std::string& map : {generate_lake(1, 5000, 0, 0), generate_lake(50, 1, 0, 0)}) {
    EXPECT_TRUE(says(page_for(parse_plain_map(map, "thin"), {.steps = 20}), "data:image/png"));
  }
}

TEST(Report, ShowsOnlyTheEndOfARunThatDoesNotReplay) {
  qtab::Run run = trained_in(named_world("Grid3x3"), {.episodes = 2});
  run.state.table.set(0, 0, 1234);
  const std::string page = run_report(run, nullptr);
  EXPECT_TRUE(says(page, "only the end of training"));
  EXPECT_TRUE(says(page, ">1234<"));
}

TEST(Report, GivesARunWithNoWorldItsTableAndCurves) {
  Agent agent(Outline{2, 2}, {.alpha = 0.5});
  agent.observe(0, agent.act(0), {1, 7, true});
  const std::string page = run_report(agent.run(), nullptr);
  EXPECT_TRUE(says(page, ">3.5<"));
  EXPECT_TRUE(says(page, "Return while learning"));
  EXPECT_EQ(run_pictures(agent.run(), nullptr).front().name, "return");
}

TEST(Report, StopsWhenAsked) {
  const StopFlag stop = true;
  const qtab::Run run = trained_in(named_world("Grid3x3"), {.episodes = 2});
  EXPECT_THROW(run_report(run, nullptr, &stop), Interrupted);
}

TEST(Report, PutsSeveralResultsOnOnePage) {
  const World world = named_world("FrozenLake");
  const Settings settings = resolve(Settings{}, outline_of(world.model));
  const std::vector<double> zeros(world.model.pairs());
  Report page("A & B");
  page.add_evaluation(world, settings, assess_table(world, {}, 0.99, 100));
  page.add_evaluation(world, settings, assess_table(world, zeros, 0.99, 100));
  page.add_table("Claims", {{"claim"}, {"1 < 2"}});
  for (const char* text : {"<h1>A &#38; B", "random policy", "a policy, judged", "1 &#60; 2"}) {
    EXPECT_TRUE(says(page.html(), text)) << text;
  }
}

TEST(Report, ThinsALargeSweep) {
  const World world = named_world("Grid3x3");
  Axis alphas{"alpha", {}};
  for (int i = 1; i <= 250; ++i) alphas.values.push_back(std::to_string(i / 250.0));
  const SweepPlan plan{cross_product({alphas, {"gamma", {"0.5", "0.9"}}, {"episodes", {"1"}}}), 1};
  const std::string page = sweep_report(&world, sweep(world, plan, {.threads = 1}));
  EXPECT_TRUE(says(page, "the best 400 of 500 cells"));
  EXPECT_TRUE(says(page, " of 250)"));
}

TEST(PolicySvg, RefusesATableOfTheWrongSize) {
  EXPECT_THAT(refusal([] { policy_svg(named_world("Grid3x3"), std::vector<double>(3)); }),
              testing::HasSubstr("has 3 values"));
}

TEST(Markup, ClipsBetweenCharactersAndEscapes) {
  EXPECT_EQ(report::clipped("ééé", 2), "éé…");
  EXPECT_EQ(report::escaped("<\"\n"), "&#60;&#34;\\x0a");
  EXPECT_EQ(report::json_string("</\n"), R"("\u003c/\u000a")");
}

}  // namespace
}  // namespace qtab
