#include "qtab/worlds/plain_map.h"

#include <gmock/gmock.h>

#include <filesystem>

#include "qtab/io/worlds/open_world.h"
#include "support/refusal.h"
#include "worlds/world_matchers.h"

namespace qtab {
namespace {

using ::testing::StartsWith;

constexpr const char* kMapFolder = QTAB_SOURCE_DIR "/tests/data/maps/";

TEST(PlainMap, EveryWayOfTypingItGivesTheSameWorld) {
  const World plain = parse_plain_map("SFFHF\nFWFFF\nHFFFG", "map");
  for (const auto& file : std::filesystem::directory_iterator(std::string(kMapFolder) + "good")) {
    const World world = open_world(file.path());
    EXPECT_TRUE(same_model(world.model, plain.model)) << file.path();
    EXPECT_EQ(world.grid->letters, plain.grid->letters) << file.path();
  }
}

TEST(PlainMap, FaultsNameTheFileLineColumnAndCause) {
  for (const std::string fault : {
           "blank.txt:1:1: the map is empty",
           "no-start.txt:1:1: the map has no start",
           "short-row.txt:2:3: this row has 2 tiles, but the first has 3",
           "long-row.txt:2:4: this row has 4 tiles, but the first has 3",
           "letter.txt:2:3: unknown tile 'O'",
           "empty-cell.csv:1:4: a cell before this one is empty",
           "spaces-as-floor.txt:1:3: a gap inside a row",
       }) {
    const std::string folder = std::string(kMapFolder) + "bad/";
    EXPECT_THAT(refusal([&] { open_world(folder + fault.substr(0, fault.find(':'))); }),
                StartsWith(folder + fault));
  }
  const auto fault = [](std::string_view text) {
    return refusal([&] { parse_plain_map(text, "m"); });
  };
  EXPECT_THAT(fault("S;F;\n;F;G"), StartsWith("m:2:2: this row starts in another column"));
  EXPECT_THAT(fault("['SF', 'FG'"), StartsWith("m:1:12: a bracket is never closed"));
  EXPECT_THAT(fault("S\x1b[2J"), StartsWith("m:1:2: unknown tile '\\x1b'"));
  EXPECT_THAT(fault({"\xff\xfeS\0G\0", 6}), ::testing::HasSubstr("UTF-16"));
}

TEST(PlainMap, NumbersCellsRowByRowAndNeitherSlipsNorStops) {
  const World world = parse_plain_map("SFF\nFFG", "map");
  EXPECT_EQ(results(world, "0", "down"), (Results{{3, {}}}));
  EXPECT_EQ(results(world, "4", "right"), (Results{{5, {1, 1, true, true}}}));
  EXPECT_EQ(world.model.own_step_limit(), std::nullopt);
}

TEST(PlainMap, AListOfSingleLettersIsAColumn) {
  EXPECT_EQ(parse_plain_map(R"(["S", "F", "G"])", "map").grid->rows, 3U);
  EXPECT_EQ(parse_plain_map("S,F,G", "map").grid->rows, 1U);
}

TEST(PlainMap, WallsStopMovesAndKeepTheirNumber) {
  const World world = parse_plain_map("S#S", "map");
  EXPECT_EQ(results(world, "0", "right"), (Results{{0, {}}}));
  EXPECT_EQ(results(world, "1", "right"), (Results{{1, {.terminated = true}}}));
  EXPECT_EQ(world.model.starts().size(), 2U);
  EXPECT_TRUE(world.model.names_goals());
}

}  // namespace
}  // namespace qtab
