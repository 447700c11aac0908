#include "qtab/io/worlds/world_json.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "qtab/io/worlds/open_world.h"
#include "qtab/model/builder.h"
#include "qtab/worlds/generate.h"
#include "support/refusal.h"
#include "worlds/world_matchers.h"

namespace qtab {
namespace {

using ::testing::HasSubstr;

Model json_model(const std::string& text) { return parse_json_world(text, "j").model; }

Model model_after_export(const World& world) {
  std::string text;
  export_world(world, [&](std::string_view piece) { text += piece; });
  return json_model(text);
}

TEST(JsonWorld, TakesObjectsOrListsInAnyOrder) {
  const Model model = json_model(R"({"P": {"0": {"1": [[1.0, 1, 2, true]]}, "1": {}}})");
  EXPECT_EQ(results(model, 0, 0), Results{});
  EXPECT_EQ(results(model, 0, 1), (Results{{1, {1, 2, true}}}));
  EXPECT_FALSE(model.names_goals());
  for (const char* text : {
           R"({"P": [[[], [[1, 1, 2, true]]], []], "max_episode_steps": null})",
           R"({"initial_state_distrib": [1, 0], "P": {"1": null, "0": [null, [[1, 1.0, 2, 1]]]}})",
           R"({"1": [], "0": {"1": [[0, 0, 5, false], [1, 1, 2, true]], "0": []}})",
           "\xef\xbb\xbf[{\"1\": [[1, 1, 2, true]]},\r\n{}]",
       }) {
    EXPECT_TRUE(same_model(json_model(text), model)) << text;
  }
}

TEST(JsonWorld, MarksGoalsAndNoise) {
  const std::string table =
      R"("P": [[[[0.5, 0, 0, false], [0.25, 0, 1, true], [0.25, 0, 2, true]]]])";
  EXPECT_EQ(results(json_model("{" + table + R"(, "goal_states": [0], "reward_noise": 2})"), 0, 0),
            (Results{{0, {.5, 0, false, false, 2}},
                     {0, {.25, 1, true, true, 2}},
                     {0, {.25, 2, true, true, 2}}}));
  const Model model = json_model(
      "{" + table + R"(, "goal_outcomes": [[0, 0, 2]], "reward_noise": [[0, 0, 1, 3]]})");
  EXPECT_EQ(results(model, 0, 0),
            (Results{{0, {.5}}, {0, {.25, 1, true, false, 3}}, {0, {.25, 2, true, true}}}));
  EXPECT_TRUE(same_model(model_after_export({"w", model}), model));
}

TEST(JsonWorld, FaultsNameThePlaceAndCause) {
  const std::string one = R"({"P": [[[[1, 0, 0, true]]]], )";
  for (const auto& [text, fault] : std::vector<std::pair<std::string, std::string>>{
           {"", "j:1:1: not valid JSON"},
           {"{\n\"P\": [[[[NaN", "j:2:10: not valid JSON"},
           {"{}", "P, the transitions, is missing"},
           {"7", "must be an object"},
           {R"({"P": 7})", "P: the states go in an object or a list"},
           {"[[[[0.5, 0, 0, true]]]]", "state 0, action 0: probabilities sum to 0.5"},
           {"[[[], [[-1, 0, 0, true], [2, 0, 0, true]]]]", "state 0, action 1: probability -1"},
           {"[[[[1, 1, 0, true]]]]", "state 0, action 0: successor 1"},
           {"[[[[1, -1, 0, true]]]]", "state 0, action 0: a successor must be"},
           {"[[[[1, 1, 0, false]]], []]", "state 0, action 0: leads to state 1"},
           {"[[[[1, 0, 0]]]]", "state 0, action 0: an outcome is"},
           {"[[[1, 0, 0, true]]]", "state 0, action 0: an outcome is"},
           {R"([[[[1, 0, 0, "no"]]]])", "terminated must be true or false"},
           {R"({"P": {"hot": {}}})", "names go in state_names"},
           {R"({"0": {}, "0": {}})", "state 0 is given twice"},
           {R"([{"0": [], "0": []}])", "state 0, action 0 is given twice"},
           {R"({"30000000": {"7": []}})", "without gaps"},
           {one + R"("P": []})", "'P' is given twice"},
           {one + R"("max_episode_step": 5})", "did you mean 'max_episode_steps'"},
           {one + R"("max_episode_steps": 2.5})", "must be a whole number"},
           {one + R"("initial_state_distrib": [0.5, 0.5]})", "must be a list of 1"},
           {one + R"("state_names": [3]})", "state_names[0] must be text"},
           {one + R"("goal_outcomes": [[0, 1, 0]]})", "an action that the state allows"},
           {one + R"("grid": )" + std::string(100'000, '['), "nesting is past the limit"},
       }) {
    EXPECT_THAT(refusal([&, &json = text] { json_model(json); }), HasSubstr(fault))
        << text.substr(0, 80);
  }
}

TEST(Export, ReadsBackToTheBit) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed) {
    const World world = generate_mdp(1 + seed % 12, 1 + seed % 5, 1 + seed % 3, seed);
    RC_ASSERT(static_cast<bool>(same_model(model_after_export(world), world.model)));
  }));
}

TEST(Export, KeepsActionsThatNoStateAllowsAndGoalsThatNoneReaches) {
  ModelBuilder builder(2, 3);
  builder.add(0, 0, 0, {.reward = 5e-324});
  builder.name_goals();
  const World world{"w", std::move(builder).build()};
  EXPECT_TRUE(same_model(model_after_export(world), world.model));
}

TEST(Presentation, ReadsBackOnlyIntoAModelThatFits) {
  const World lake = open_world("FrozenLake", {{"desc", "SF,HG"}, {"is_slippery", "no"}});
  World bare{"", lake.model};
  read_presentation(presentation_json(lake), bare);
  EXPECT_EQ(bare.options, lake.options);
  EXPECT_EQ(presentation_json(bare), presentation_json(lake));
  for (const char* other : {"FrozenLake", "Taxi", "Grid3x3"}) {
    EXPECT_NE(refusal([&] { read_presentation(presentation_json(open_world(other)), bare); }), "");
  }
  EXPECT_NE(
      refusal([&] { read_presentation(R"({"name": "", "options": [], "taxi": true})", bare); }),
      "");
}

}  // namespace
}  // namespace qtab
