#include <gmock/gmock.h>

#include "qtab/exact/paths.h"
#include "qtab/io/worlds/world_json.h"
#include "qtab/worlds/builtins.h"
#include "support/refusal.h"
#include "worlds/text.h"
#include "worlds/world_matchers.h"

namespace qtab {
namespace {

/// What every built-in world must do.
class Conformance : public ::testing::TestWithParam<std::size_t> {
 protected:
  const Builtin& builtin = builtins()[GetParam()];
  const World world = builtin.open();
  const Model& model = world.model;
};

INSTANTIATE_TEST_SUITE_P(Builtins, Conformance, ::testing::Range<std::size_t>(0, builtins().size()),
                         [](const auto& info) {
                           std::string name = builtins()[info.param].name;
                           std::erase(name, '-');
                           return name;
                         });

TEST_P(Conformance, IsFoundInAnyCaseAndWithoutItsVersion) {
  EXPECT_EQ(world.name, builtin.name);
  EXPECT_EQ(find_builtin(lower_case(builtin.name)), &builtin);
  EXPECT_EQ(find_builtin(builtin.name.substr(0, builtin.name.find('-'))), &builtin);
}

TEST_P(Conformance, TakesItsDeclaredDefaultsAndNoOtherOption) {
  WorldOptions defaults;
  for (const WorldOption& option : builtin.options) {
    EXPECT_NE(option.help, "");
    defaults.emplace_back(option.name, option.default_value);
    EXPECT_NE(refusal([&] { builtin.open({{option.name, "?"}}); }), "") << option.name;
  }
  EXPECT_TRUE(same_model(builtin.open(defaults).model, model));
  EXPECT_NE(refusal([&] { builtin.open({{"colour", "red"}}); }), "");
}

TEST_P(Conformance, NamesLeadBackToTheirNumbers) {
  ASSERT_EQ(world.action_names.size(), model.actions());
  for (Action action = 0; action < static_cast<Action>(model.actions()); ++action) {
    EXPECT_EQ(world.find_action(world.action_name(action)), action);
  }
  for (State state = 0; state < model.states(); ++state) {
    EXPECT_EQ(world.find_state(world.state_name(state)), state);
  }
}

TEST_P(Conformance, ItsGoalCanBeReachedInTime) {
  if (!model.names_goals()) return;
  EXPECT_LE(fewest_steps_to_goal(model).value_or(kMaxCount), step_limit(model));
}

TEST_P(Conformance, ItsPictureAgreesWithItsModel) {
  if (!world.grid) return;
  const GridLayout& grid = *world.grid;
  ASSERT_EQ(grid.rows * grid.columns, model.states());
  EXPECT_EQ(grid.moves.size(), model.actions());
  for (const Start& start : model.starts())
    EXPECT_EQ(grid.tile(start.state).role, TileRole::kStart);
  for (const Outcome outcome : model.outcomes()) {
    EXPECT_EQ(model.effect(outcome).goal, grid.tile(outcome.next).role == TileRole::kGoal);
  }
  const std::vector<bool> reached = reachable_states(model);
  for (State state = 0; state < model.states(); ++state) {
    EXPECT_FALSE(reached[state] && grid.tile(state).role == TileRole::kWall);
  }
}

TEST_P(Conformance, SurvivesAnExport) {
  std::string text;
  export_world(world, [&](std::string_view piece) { text += piece; });
  const World again = parse_json_world(text, world.name);
  EXPECT_TRUE(same_model(again.model, model));
  EXPECT_EQ(presentation_json(again), presentation_json(world));
}

}  // namespace
}  // namespace qtab
