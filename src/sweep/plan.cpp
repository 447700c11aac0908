#include "qtab/sweep/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "qtab/algorithms/registry.h"
#include "qtab/run/figures.h"

namespace qtab {

namespace {

void check_cell_count(std::size_t count) {
  if (count <= kMaxCells) return;
  throw InputError(fmt::format("the lists make more than the limit of {} cells", kMaxCells));
}

void check_sizes(const SweepPlan& plan) {
  parse_count(mention("runs"), std::to_string(plan.runs), 1, kMaxSweepRuns / plan.cells.size());
  parse_count(mention("checkpoints"), std::to_string(plan.checkpoints), 0,
              std::min<std::uint64_t>(kMaxCheckpoints, kMaxCurvePoints / plan.cells.size()));
}

/// Tables and files know an algorithm by its name alone.
void check_names_differ(std::span<const Settings> cells) {
  std::map<std::string_view, Algorithm> by_name;
  for (const Settings& cell : cells) {
    const std::string_view name = traits_of(cell.algorithm).name;
    if (by_name.try_emplace(name, cell.algorithm).first->second == cell.algorithm) continue;
    throw InputError(
        fmt::format("two different rules are named {}; give each a name of its own", name));
  }
}

}  // namespace

std::vector<Settings> cross_product(const std::vector<Axis>& axes,
                                    const std::vector<Assignments>& chosen) {
  std::vector<std::pair<const Setting*, const Axis*>> ordered;
  std::size_t count = std::max<std::size_t>(chosen.size(), 1);
  check_cell_count(count);
  for (const Axis& axis : axes) {
    ordered.emplace_back(&find_setting(axis.setting), &axis);
    count *= axis.values.size();
    if (count == 0) throw InputError(mention(ordered.back().first->name) + " has no values");
    check_cell_count(count);
  }
  const auto built_in = settings_of({});
  const auto place_of = [&](const auto& entry) {
    return std::find(built_in.begin(), built_in.end(), entry.first);
  };
  std::stable_sort(ordered.begin(), ordered.end(),
                   [&](auto& a, auto& b) { return place_of(a) < place_of(b); });
  std::vector<Settings> cells(chosen.empty() ? 1 : 0);
  for (const Assignments& own : chosen) cells.push_back(with_assignments({}, own));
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
  // What a chosen cell says of itself counts over what all are given.
  for (std::size_t cell = 0; !chosen.empty() && cell < count; ++cell) {
    cells[cell] = with_assignments(cells[cell], chosen[cell / (count / chosen.size())]);
  }
  return cells;
}

Settings SweepPlan::settings_of(std::uint64_t index) const {
  Settings settings = cells[index / runs];
  settings.seed += index % runs;
  return settings;
}

Figure find_run_figure(const char* what, std::string_view name) {
  std::vector<std::string> names;
  for (const Figure figure : kRunFigures) {
    if (names.emplace_back(kFigures[figure].name) == name) return figure;
  }
  throw InputError(unknown_name(what, name, names));
}

SweepPlan resolve(const SweepPlan& plan, const Worlds& worlds) {
  if (worlds.empty()) throw InputError("a sweep needs a world");
  check_cell_count(plan.cells.size() * worlds.size());
  SweepPlan whole = resolve(plan, outline_of(worlds.front()->model));
  if (worlds.size() == 1) return whole;
  whole.worlds = worlds;
  whole.world_of_cell.resize(whole.cells.size());
  for (std::size_t world = 1; world < worlds.size(); ++world) {
    const std::vector<Settings> cells = resolve(plan, outline_of(worlds[world]->model)).cells;
    whole.cells.insert(whole.cells.end(), cells.begin(), cells.end());
    whole.world_of_cell.resize(whole.cells.size(), world);
  }
  check_sizes(whole);
  return whole;
}

SweepPlan resolve(SweepPlan plan, const Outline& world) {
  if (plan.cells.empty()) plan.cells.emplace_back();
  check_names_differ(plan.cells);
  check_sizes(plan);
  parse_number(mention("within"), to_text(plan.within), 0, kMaxMagnitude);
  parse_count(mention("eval_episodes"), std::to_string(plan.eval_episodes.value_or(1)), 1,
              kMaxCount);
  std::replace(plan.rank_by.begin(), plan.rank_by.end(), '-', '_');
  if (!plan.rank_by.empty()) find_run_figure("figure to rank by", plan.rank_by);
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
  for (const Setting* setting : settings_of(cells)) {
    // Where it has no effect, a cell may lack a default that the others were given.
    const auto uses = std::find_if(cells.begin(), cells.end(), setting->applies);
    const SettingValue first = setting->get(uses == cells.end() ? cells.front() : *uses);
    const SettingValue unset = setting->get({});
    const auto differs = [&](const Settings& cell) {
      const SettingValue value = setting->get(cell);
      return value != first && (value != unset || uses == cells.end() || setting->applies(cell));
    };
    if (std::any_of(cells.begin(), cells.end(), differs)) varying.push_back(setting);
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
