#include "qtab/io/worlds/open_world.h"

#include <filesystem>

#include "io/codecs/number_array.h"
#include "qtab/io/codecs/files.h"
#include "qtab/io/worlds/world_csv.h"
#include "qtab/io/worlds/world_json.h"
#include "qtab/io/worlds/world_toml.h"
#include "qtab/worlds/builtins.h"
#include "qtab/worlds/plain_map.h"
#include "worlds/text.h"

namespace qtab {
namespace {

constexpr std::size_t kMaxGridBytes = std::size_t{1} << 28;
constexpr std::size_t kMaxJsonBytes = std::size_t{1} << 31;

/// Whether the user more likely meant a built-in than a file.
bool is_mistyped_name(const std::string& text) {
  std::error_code ignored;
  return text.find_first_of("./") == std::string::npos && !std::filesystem::exists(text, ignored);
}

World read_world_file(const std::string& path, const WorldOptions& options) {
  const std::string lower = lower_case(path);
  if (lower.ends_with(".safetensors")) {
    throw InputError(quote(path) + " is a saved agent, not a world; show, eval and " +
                     mention("resume") + " take it");
  }
  const bool is_json = lower.ends_with(".json");
  if (!is_json && !lower.ends_with(".toml")) {
    InputFile file(path, kMaxJsonBytes);
    if (is_csv_world(file.read_to(1 << 16))) {
      file.read_to(std::string::npos);
      return parse_csv_world(std::move(file.bytes), path, options);
    }
    try {
      refuse_foreign_bytes(file.bytes);
    } catch (const InputError& error) {
      refuse_in(path, error);
    }
    file.limit_to(kMaxGridBytes);
    return parse_plain_map(file.read_to(std::string::npos), path, options);
  }
  if (!options.empty()) {
    throw InputError(printable(path) + ": its rules are in the file, so it takes no option " +
                     quote(options[0].first));
  }
  return is_json ? parse_json_world(read_file(path, kMaxJsonBytes), path)
                 : parse_toml_world(read_file(path, kMaxGridBytes), path);
}

}  // namespace

World open_world(const std::string& name_or_path, const WorldOptions& options) {
  if (const Builtin* builtin = find_builtin(name_or_path)) return builtin->open(options);
  if (is_mistyped_name(name_or_path)) {
    std::vector<std::string> names;
    for (const Builtin& builtin : builtins()) names.push_back(builtin.name);
    throw InputError(unknown_name("world", name_or_path, names));
  }
  return read_world_file(name_or_path, options);
}

Worlds open_worlds(const std::string& name_or_path, const WorldOptions& options,
                   const VariedOptions& varied) {
  std::vector<WorldOptions> combinations = {options};
  for (const auto& [key, values] : varied) {
    if (values.empty() || values.size() * combinations.size() > kMaxWorlds) {
      throw InputError(mention("vary") + " must make from 1 to " + std::to_string(kMaxWorlds) +
                       " worlds");
    }
    std::vector<WorldOptions> longer;
    for (WorldOptions others : combinations) {
      std::erase_if(others, [&key = key](const auto& option) { return option.first == key; });
      for (const std::string& value : values) longer.emplace_back(others).emplace_back(key, value);
    }
    combinations = std::move(longer);
  }
  Worlds worlds;
  for (const WorldOptions& combination : combinations) {
    worlds.push_back(std::make_shared<World>(open_world(name_or_path, combination)));
  }
  return worlds;
}

bool opens_by_name(const World* world) {
  std::error_code ignored;
  return world != nullptr && (find_builtin(world->name) != nullptr ||
                              std::filesystem::is_regular_file(world->name, ignored));
}

}  // namespace qtab
