#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "qtab/worlds/world.h"

namespace qtab {

/// An MDP in Gymnasium's shape. Faults are `InputError` and start with `name`.
World parse_json_world(std::string_view text, const std::string& name);

/// Streams the world in the form that `parse_json_world` reads back as the same model, to the bit.
void export_world(const World& world, const std::function<void(std::string_view)>& write);

/// A JSON object with everything but the model: name, options, layout and names.
std::string presentation_json(const World& world);

/// The reverse, into a world that has its model. Throws `InputError` unless the two fit.
void read_presentation(std::string_view json, World& world);

}  // namespace qtab
