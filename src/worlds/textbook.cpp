#include "worlds/textbook.h"

#include <fmt/format.h>

#include <initializer_list>

#include "qtab/model/builder.h"
#include "qtab/worlds/grid.h"

namespace qtab {
namespace {

GridSpec grid_of(std::initializer_list<std::string_view> rows, double step_reward) {
  GridSpec spec{.map = {rows.size(), rows.begin()->size()}, .step_reward = step_reward};
  for (const std::string_view row : rows) spec.map.letters += row;
  return spec;
}

}  // namespace

World cliff_walking(bool slippery) {
  GridSpec spec = grid_of({"............", "............", "............", "SCCCCCCCCCCG"}, -1);
  spec.tile('G').reward = -1;
  spec.tiles.push_back({.letter = 'C', .name = "cliff", .reward = -100, .restarts = true});
  spec.moves = {move_named("up"), move_named("right"), move_named("down"), move_named("left")};
  spec.end_rows = EndRows::kOrdinary;
  if (slippery) {
    spec.slips = {{Veer::kLeft, 1.0 / 3}, {Veer::kForward, 1.0 / 3}, {Veer::kRight, 1.0 / 3}};
  }
  return compile_grid(spec);
}

World grid_3x3() {
  GridSpec spec = grid_of({"S..", "...", "..G"}, -1);
  spec.tile('G').reward = 10;
  spec.moves = {move_named("right"), move_named("down")};
  spec.forbid_bumps = true;
  spec.end_rows = EndRows::kNoActions;
  World world = compile_grid(spec);
  for (int cell = 0; cell < 9; ++cell) {
    world.state_names.push_back(fmt::format("S{}{}", cell / 3, cell % 3));
  }
  return world;
}

World walls_5x5() {
  GridSpec spec = grid_of({"S....", ".#...", "..#..", ".#...", "....G"}, -1);
  spec.tile('G').reward = 10;
  return compile_grid(spec);
}

World windy_grid() {
  const std::string_view open = "..........";
  GridSpec spec = grid_of({open, open, open, "S......G..", open, open, open}, -1);
  spec.tile('G').reward = -1;
  spec.wind = {0, 0, 0, 1, 1, 1, 2, 2, 1, 0};
  return compile_grid(spec);
}

World grid_4x3() {
  GridSpec spec = grid_of({"...G", ".#.H", "S..."}, -0.04);
  // The book pays for each state, so the last step earns both -0.04 and the exit's +1 or -1.
  spec.tile('G').reward = 0.96;
  spec.tile('H').reward = -1.04;
  spec.slips = {{Veer::kForward, 0.8}, {Veer::kLeft, 0.1}, {Veer::kRight, 0.1}};
  return compile_grid(spec);
}

World gridworld_5x5() {
  GridSpec spec = grid_of({"SA.B.", ".....", "...b.", ".....", ".a..."}, 0);
  spec.bump_reward = -1;
  spec.tiles.insert(
      spec.tiles.end(),
      {{.letter = 'A', .name = "jump to a", .reward = 10, .teleport = 'a', .on_leave = true},
       {.letter = 'a', .name = "landing from A"},
       {.letter = 'B', .name = "jump to b", .reward = 5, .teleport = 'b', .on_leave = true},
       {.letter = 'b', .name = "landing from B"}});
  return compile_grid(spec);
}

World dyna_maze() {
  return compile_grid(
      grid_of({".......#G", "..#....#.", "S.#....#.", "..#......", ".....#...", "........."}, 0));
}

World four_rooms() {
  // clang-format off
  GridSpec spec = grid_of({"S....#.....",
                           ".....#.....",
                           "...........",
                           ".....#.....",
                           ".....#.....",
                           "#.####.....",
                           ".....###G##",
                           ".....#.....",
                           ".....#.....",
                           "...........",
                           ".....#....."}, 0);
  // clang-format on
  spec.slips = {{Veer::kForward, 2.0 / 3},
                {Veer::kLeft, 1.0 / 9},
                {Veer::kRight, 1.0 / 9},
                {Veer::kBack, 1.0 / 9}};
  return compile_grid(spec);
}

World maximization_bias(std::size_t bets) {
  enum : State { kA, kB, kEnd };
  std::vector<std::string> actions = {"left", "right"};
  ModelBuilder builder(3, actions.size() + bets);
  builder.add(kA, 0, kB, {});
  builder.add(kA, 1, kEnd, {.terminated = true});
  for (std::size_t bet = 1; bet <= bets; ++bet) {
    builder.add(kB, actions.size(), kEnd, {.reward = -0.1, .terminated = true, .noise = 1});
    actions.push_back(fmt::format("bet{}", bet));
  }
  return {.name = {},
          .model = std::move(builder).build(),
          .state_names = {"A", "B", "end"},
          .action_names = std::move(actions)};
}

}  // namespace qtab
