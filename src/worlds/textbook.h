#pragma once

#include "qtab/worlds/options.h"
#include "qtab/worlds/world.h"

// The small worlds of tutorials and textbooks. `builtins` names and describes them.
namespace qtab {

World cliff_walking(bool slippery);
World grid_3x3();
World walls_5x5();
World windy_grid();
World grid_4x3();
World gridworld_5x5();
World dyna_maze();
World four_rooms();
World maximization_bias(std::size_t bets);

std::vector<WorldOption> frozen_lake_options(const std::string& default_map);
World frozen_lake(const OptionValues& options, std::uint64_t step_limit);

}  // namespace qtab
