#include "qtab/sweep/axes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace qtab {
namespace {

/// Worlds that a program built may all have the same name and options, and then get numbers.
std::vector<std::string> distinct_names(const Worlds& worlds) {
  std::map<std::pair<std::string, WorldOptions>, std::size_t> counts;
  for (const auto& world : worlds) ++counts[{world->name, world->options}];
  std::vector<std::string> names;
  for (const auto& world : worlds) {
    const bool alone = counts[{world->name, world->options}] == 1;
    names.push_back(alone ? world->name : fmt::format("{} [{}]", world->name, names.size()));
  }
  return names;
}

}  // namespace

std::vector<CellAxis> world_axes(const SweepPlan& plan) {
  std::vector<CellAxis> axes;
  const auto add_if_it_varies = [&](const std::string& name,
                                    const std::vector<std::string>& values) {
    if (std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end())
      return;
    CellAxis& axis = axes.emplace_back(CellAxis{name, {}});
    for (const std::size_t world : plan.world_of_cell) axis.values.push_back(values[world]);
  };
  add_if_it_varies("world", distinct_names(plan.worlds));
  std::map<std::string, std::vector<std::string>> options;
  for (std::size_t i = 0; i < plan.worlds.size(); ++i) {
    for (const auto& [key, value] : plan.worlds[i]->options) {
      options.try_emplace(key, plan.worlds.size()).first->second[i] = value;
    }
  }
  const auto settings = settings_of(plan.cells);
  for (const auto& [key, values] : options) {
    const auto is_named = [&key = key](const Setting* setting) { return setting->name == key; };
    const bool taken = std::any_of(settings.begin(), settings.end(), is_named);
    add_if_it_varies(taken ? "world_" + key : key, values);
  }
  return axes;
}

std::vector<CellAxis> cell_axes(const SweepPlan& plan) {
  std::vector<CellAxis> axes = world_axes(plan);
  const std::span cells(plan.cells);
  for (const Setting* setting : varying_settings(cells)) {
    CellAxis axis{setting->name, {}, setting};
    bool within_a_world = false;
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      // A rule's own setting has no value, and no default, under another algorithm.
      const SettingValue value = setting->get(cells[cell]);
      const bool absent = value == SettingValue() && !setting->applies(cells[cell]);
      axis.values.push_back(absent ? "-" : to_text(value));
      within_a_world |=
          cell % plan.cells_per_world() > 0 && axis.values[cell] != axis.values[cell - 1];
    }
    if (within_a_world) axes.push_back(std::move(axis));
  }
  return axes;
}

std::string world_label(std::span<const CellAxis> axes, std::size_t cell) {
  std::string label;
  for (const auto& [name, values, setting] : axes) {
    if (setting != nullptr || values[cell].empty()) continue;
    label += fmt::format("{}{}{}", label.empty() ? "" : ", ", name == "world" ? "" : name + ' ',
                         values[cell]);
  }
  return printable(label);
}

}  // namespace qtab
