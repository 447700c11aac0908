#pragma once

#include "command.h"

namespace qtab::cli {

/// A policy in a world: a saved agent's, a table's from --q, or with --random the random one.
struct ChosenPolicy {
  std::shared_ptr<const World> world;
  std::vector<double> q;  ///< Empty for the random policy.
  Settings settings;      ///< For the discount, the step limit and the seed.
  double steps_trained = 0;
  std::vector<double> visits = {};     ///< Of an agent that is in its own world.
  std::vector<Warning> warnings = {};  ///< About how the table was read.
};

ChosenPolicy open_policy(const Arguments& arguments);
std::vector<Flag> policy_flags();

}  // namespace qtab::cli
