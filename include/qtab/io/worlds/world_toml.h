#pragma once

#include <string>
#include <string_view>

#include "qtab/worlds/world.h"

namespace qtab {

/// A grid with its own tiles and rules. Faults are `InputError` and start with `name`.
World parse_toml_world(std::string_view text, const std::string& name);

}  // namespace qtab
