#pragma once

#include <string>

#include "qtab/worlds/world.h"

namespace qtab {

/// A built-in by name, in any letter case and with or without its version, or a world file.
World open_world(const std::string& name_or_path, const WorldOptions& options = {});

/// Options, each with the values that it is to take.
using VariedOptions = std::vector<std::pair<std::string, std::vector<std::string>>>;

inline constexpr std::size_t kMaxWorlds = 1'000;

/// That world with every combination of those values, the last option changing fastest.
Worlds open_worlds(const std::string& name_or_path, const WorldOptions& options,
                   const VariedOptions& varied);

/// One built in Python or C++ has only a description for a name, and a file may since have gone.
bool opens_by_name(const World* world);

}  // namespace qtab
