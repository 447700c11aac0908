#pragma once

#include <optional>
#include <span>
#include <vector>

#include "qtab/exact/effort.h"
#include "qtab/model/model.h"

namespace qtab {

/// The fewest steps in which a goal can be reached, with luck; nothing if none can.
std::optional<std::uint64_t> fewest_steps_to_goal(const Model& model);

/// States that the policy can reach from a start and then never leave, with the episode never
/// ending: one such closed set, in order of travel where moves are certain. Empty if there is none.
std::vector<State> find_loop(const Model& model, std::span<const Action> policy);

/// The states in which the policy comes to act. An empty policy is the random one.
std::vector<State> states_reached(const Model& model, std::span<const Action> policy);

struct Route {
  enum class End { kGoal, kEnded, kLoop };
  std::vector<State> states;  ///< From the start to where it ends, or to the first repeat.
  End end = End::kLoop;
  double chance = 1;   ///< That an episode from its start takes just these steps.
  bool lucky = false;  ///< Whether some move does not take its likeliest outcome.
};

/// One way that the policy goes from the likeliest start, with each move taking its likeliest
/// outcome. Where that leaves a choice, the route goes to a goal if `success` is a half or more,
/// and otherwise to another end. Only such a policy gets a lucky route, if it has no other to a
/// goal. Without `success`, it takes the chance of ever reaching a goal.
Route typical_route(const Model& model, std::span<const Action> policy, double success = kUnknown);

}  // namespace qtab
