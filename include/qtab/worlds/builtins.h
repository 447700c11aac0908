#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "qtab/worlds/options.h"
#include "qtab/worlds/world.h"

namespace qtab {

struct Builtin {
  std::string name;
  std::string summary;
  std::vector<WorldOption> options;
  World (*build)(const OptionValues&);  ///< Leaves the world's name and options to `open`.

  World open(const WorldOptions& given = {}) const;
};

const std::vector<Builtin>& builtins();

/// By name, in any letter case and with or without its version. Null if there is none.
const Builtin* find_builtin(std::string_view name);

/// The world that a run with this seed learns in: the same one, unless it is `random`.
std::shared_ptr<const World> world_for_seed(std::shared_ptr<const World> world, std::uint64_t seed);

}  // namespace qtab
