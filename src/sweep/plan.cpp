#include "qtab/sweep/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "qtab/run/figures.h"

namespace qtab {

std::vector<Settings> cross_product(const std::vector<Axis>& axes) {
  std::vector<std::pair<const Setting*, const Axis*>> ordered;
  std::size_t count = 1;
  for (const Axis& axis : axes) {
    ordered.emplace_back(&find_setting(axis.setting), &axis);
    count *= axis.values.size();
    if (count == 0) throw InputError(mention(ordered.back().first->name) + " has no values");
    if (count > kMaxCells) {
      throw InputError(fmt::format("the lists make more than the limit of {} cells", kMaxCells));
    }
  }
  std::sort(ordered.begin(), ordered.end());
  std::vector<Settings> cells(1);
  for (const auto& [setting, axis] : ordered) {
    std::vector<Settings> longer;
    for (Settings cell : cells) {
      for (const std::string& value : axis->values) {
        setting->set(cell, value);
        longer.push_back(cell);
      }
    }
    cells = std::move(longer);
  }
  return cells;
}

Settings SweepPlan::settings_of(std::uint64_t index) const {
  Settings settings = cells[index / runs];
  settings.seed += index % runs;
  return settings;
}

SweepPlan resolve(SweepPlan plan, const Outline& world) {
  if (plan.cells.empty()) plan.cells.emplace_back();
  parse_count(mention("runs"), std::to_string(plan.runs), 1, kMaxSweepRuns / plan.cells.size());
  parse_count(mention("checkpoints"), std::to_string(plan.checkpoints), 0,
              std::min<std::uint64_t>(kMaxCheckpoints, kMaxCurvePoints / plan.cells.size()));
  parse_number(mention("within"), to_text(plan.within), 0, kMaxMagnitude);
  parse_count(mention("eval_episodes"), std::to_string(plan.eval_episodes.value_or(1)), 1,
              kMaxCount);
  std::replace(plan.rank_by.begin(), plan.rank_by.end(), '-', '_');
  std::vector<std::string> figures;
  for (const Figure figure : kRunFigures) figures.emplace_back(kFigures[figure].name);
  if (!plan.rank_by.empty() && std::count(figures.begin(), figures.end(), plan.rank_by) == 0) {
    throw InputError(unknown_name("figure to rank by", plan.rank_by, figures));
  }
  if (plan.watched && (plan.watched->state >= world.states ||
                       static_cast<std::size_t>(plan.watched->action) >= world.actions)) {
    throw InputError("the watched state and action are not in this world");
  }
  for (Settings& cell : plan.cells) {
    cell = resolve(cell, world);
    check_window(plan.window, cell);
  }
  return plan;
}

std::vector<const Setting*> varying_settings(std::span<const Settings> cells) {
  std::vector<const Setting*> varying;
  for (const Setting& setting : all_settings()) {
    const SettingValue first = setting.get(cells.front());
    const auto differs = [&](const Settings& cell) { return setting.get(cell) != first; };
    if (std::any_of(cells.begin(), cells.end(), differs)) varying.push_back(&setting);
  }
  return varying;
}

std::uint64_t checkpoint_count(const SweepPlan& plan, const Settings& cell) {
  return std::min(plan.checkpoints, cell.episodes ? *cell.episodes : cell.steps.value());
}

std::uint64_t checkpoint_at(const SweepPlan& plan, const Settings& cell, std::uint64_t point) {
  const std::uint64_t budget = cell.episodes ? *cell.episodes : cell.steps.value();
  return budget * (point + 1) / checkpoint_count(plan, cell);
}

}  // namespace qtab
