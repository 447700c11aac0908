#pragma once

#include <span>

#include "qtab/exact/paths.h"
#include "qtab/learn/settings.h"
#include "qtab/view/text.h"
#include "qtab/worlds/world.h"

namespace qtab {

/// An arrow on a grid, else the action's name.
std::string action_sign(const World& world, Action action);

/// Whether `frame_text` can draw the world on one screen.
bool fits_a_screen(const World& world);

/// The arrows on the map, Taxi's two legs or a list of states, and then the policy's route.
/// `success` is the policy's.
std::string policy_text(const World& world, std::span<const Action> policy, double success,
                        const Settings& settings, const Palette& palette, bool everywhere = false);

/// The states in which an episode can act. With `everywhere`, a world that has no map also shows
/// those that none can come to.
std::vector<bool> states_to_show(const World& world, bool everywhere);

/// How likely a route is, beside the policy's success if that is known.
std::string route_odds(const Route& route, double success);

/// Each state's best value: on the map if that fits, else nothing.
std::string values_text(const World& world, std::span<const double> q);

/// The map with the agent in a state.
std::string frame_text(const World& world, State state, const Palette& palette);

}  // namespace qtab
