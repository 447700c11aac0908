#pragma once

#include <string>

#include "qtab/worlds/world.h"

namespace qtab {

/// A built-in by name, in any letter case and with or without its version, or a world file.
World open_world(const std::string& name_or_path, const WorldOptions& options = {});

}  // namespace qtab
