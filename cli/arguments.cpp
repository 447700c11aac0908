#include <fmt/format.h>

#include <algorithm>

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

Worlds Arguments::worlds() const {
  if (operands.size() < 2 && !lists.contains("--vary")) return {world()};
  VariedOptions varied;
  for (const std::string& text :
       lists.contains("--vary") ? lists.at("--vary") : std::vector<std::string>()) {
    const auto [key, value] = key_and_value("--vary", text);
    auto known = std::find_if(varied.begin(), varied.end(),
                              [&key = key](auto& v) { return v.first == key; });
    if (known == varied.end()) known = varied.insert(known, {key, {}});
    known->second.push_back(value);
  }
  // A key that is repeated has one value each time, which may then hold commas.
  for (auto& [key, values] : varied) {
    if (values.size() == 1) values = comma_parts(values[0]);
  }
  operand("a world");
  Worlds all;
  for (const std::string& name : operands) {
    const Worlds more = open_worlds(name, options, varied);
    all.insert(all.end(), more.begin(), more.end());
  }
  return all;
}

std::shared_ptr<const World> Arguments::to_learn(std::shared_ptr<const World> world) const {
  return cautious(std::move(world), {.caution = caution(), .stop = &stop_flag});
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

Flag vary_flag() {
  return {"--vary", "KEY=V1,V2",
          "Try each value of a world's option; repeat it for values that hold commas", true};
}

std::vector<std::string> comma_parts(const std::string& list) {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = list.find(',', start);
    std::erase(parts.emplace_back(list.substr(start, end - start)), ' ');
  }
  return parts;
}

std::pair<std::string, std::string> key_and_value(const char* flag, const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("{} takes KEY=VALUE, not {}", flag, quote(text)));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Flag exact_flag() { return {"--exact", "", "Judge a large world exactly, however long it takes"}; }

}  // namespace qtab::cli
