#include <fmt/format.h>

#include "command.h"
#include "qtab/io/worlds/open_world.h"
#include "qtab/offline/caution.h"

namespace qtab::cli {

std::string Arguments::text(const std::string& flag, const std::string& otherwise) const {
  return has(flag) ? flags.at(flag) : otherwise;
}

std::uint64_t Arguments::count(const std::string& flag, std::uint64_t otherwise,
                               std::uint64_t least, std::uint64_t most) const {
  return has(flag) ? parse_count(flag, text(flag), least, most) : otherwise;
}

double Arguments::number(const std::string& flag, double otherwise, double least,
                         double most) const {
  return has(flag) ? parse_number(flag, text(flag), least, most) : otherwise;
}

std::optional<Window> Arguments::window(const std::string& flag) const {
  return has(flag) ? std::optional(parse_window(flag, text(flag))) : std::nullopt;
}

std::vector<std::string> Arguments::setting_names() const {
  std::vector<std::string> names;
  names.reserve(settings.size());
  for (const auto& [name, value] : settings) names.push_back(name);
  return names;
}

const std::string& Arguments::operand(const char* what) const {
  if (operands.empty()) throw InputError(fmt::format("name {}; --help has examples", what));
  return operands.front();
}

std::shared_ptr<const World> Arguments::world() const {
  return std::make_shared<World>(
      open_world(operand("a world, such as FrozenLake-v1 or a map file"), options));
}

std::optional<double> Arguments::caution() const {
  return has("--caution") ? std::optional(number("--caution", 0, 0, kMaxCaution)) : std::nullopt;
}

std::shared_ptr<const World> Arguments::world_to_learn() const {
  return cautious(world(), {.caution = caution(), .stop = &stop_flag});
}

Effort Arguments::effort(double steps) const {
  return has("--exact") ? Effort{.stop = &stop_flag} : effort_for(steps, &stop_flag);
}

std::vector<std::string> every_setting() {
  std::vector<std::string> names;
  for (const Setting& setting : all_settings()) names.push_back(setting.name);
  return names;
}

Flag caution_flag() {
  return {"--caution", "X", "How far to prefer a log's well-tried actions; 0 for not at all [1]"};
}

Flag exact_flag() { return {"--exact", "", "Judge a large world exactly, however long it takes"}; }

}  // namespace qtab::cli
