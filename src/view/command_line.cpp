#include "qtab/view/command_line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "qtab/algorithms/registry.h"
#include "qtab/io/worlds/open_world.h"
#include "qtab/view/text.h"
#include "rules/compiled_rule.h"

namespace qtab {
namespace {

std::string python_value(const std::string& value) {
  if (value == "auto" || value == "true") return value == "auto" ? "None" : "True";
  return std::isalpha(static_cast<unsigned char>(value.front())) != 0 ? quote(value) : value;
}

/// The settings that need no flag in a world, since they follow from it.
Settings usual_for(const Settings& cell, const World* world,
                   const std::optional<Outline>& outline) {
  Settings usual;
  if (!outline) return usual;
  usual.max_steps = step_limit(world->model);
  usual.q_init = optimistic_value(*outline, cell.gamma, cell.max_steps.value());
  const StepSizeFall fall = default_step_size(*outline);
  if (fall.power == 1) usual.alpha_visits = fall.visits;
  if (tunes_step_size(cell)) usual.alpha_visits = kUsualAlphaVisits;
  return usual;
}

/// Each setting that some cell does not leave to its default, with its values.
std::vector<Axis> changed_settings(const World* world, std::span<const Settings> cells) {
  const std::optional<Outline> outline =
      world != nullptr ? std::optional(outline_of(world->model)) : std::nullopt;
  const std::vector<const Setting*> varying = varying_settings(cells);
  std::vector<Axis> changed;
  for (const Setting* setting : settings_of(cells)) {
    Axis axis{setting->name, {}};
    std::set<std::string> seen;
    bool all_default = true;
    const bool shared = std::count(varying.begin(), varying.end(), setting) == 0 &&
                        std::any_of(cells.begin(), cells.end(), setting->applies);
    for (const Settings& cell : cells) {
      if (shared && !setting->applies(cell)) continue;
      const SettingValue value = setting->get(cell);
      all_default &= value == setting->get(usual_for(cell, world, outline));
      if (seen.insert(to_text(value)).second) axis.values.push_back(to_text(value));
    }
    if (!all_default) changed.push_back(std::move(axis));
  }
  return changed;
}

/// Takes out the settings that differ between worlds, which can only be their defaults.
void leave_to_the_worlds(std::vector<Axis>& settings, const SweepPlan& plan) {
  std::erase_if(settings, [&](const Axis& axis) {
    const auto& get = find_setting(axis.setting).get;
    for (std::size_t cell = plan.cells_per_world(); cell < plan.cells.size(); ++cell) {
      if (get(plan.cells[cell]) != get(plan.cells[cell % plan.cells_per_world()])) return true;
    }
    return false;
  });
}

/// Cells that are no cross product are listed one by one, and their axes taken out.
std::vector<Assignments> listed_cells(std::vector<Axis>& settings,
                                      std::span<const Settings> cells) {
  double product = 1;
  for (const Axis& axis : settings) product *= static_cast<double>(axis.values.size());
  if (product <= static_cast<double>(cells.size())) return {};
  std::vector<Assignments> listed(cells.size());
  std::erase_if(settings, [&](const Axis& axis) {
    const Setting& setting = find_setting(axis.setting);
    for (std::size_t cell = 0; axis.values.size() > 1 && cell < cells.size(); ++cell) {
      const SettingValue value = setting.get(cells[cell]);
      if (value != setting.get({})) listed[cell].emplace_back(axis.setting, to_text(value));
    }
    return axis.values.size() > 1;
  });
  return listed;
}

/// What a recipe has to say.
struct Request {
  std::string_view verb;
  std::vector<const World*> worlds;
  std::span<const Settings> cells;
  std::vector<Axis> settings;
  std::vector<Assignments> listed = {};
};

/// A user's rule is a variable of its name, and not a string.
std::string python_value(const Request& request, const std::string& name,
                         const std::string& value) {
  for (const Settings& cell : request.cells) {
    const CompiledRule* rule = name == "algorithm" ? own_rule_of(cell.algorithm) : nullptr;
    if (rule != nullptr && traits_of(cell.algorithm).name == value) return rule->program.name();
  }
  return python_value(value);
}

std::string python_string(const std::string& text) { return fmt::format("{:?}", text); }

std::vector<std::string> python_call(const Request& request) {
  std::vector<std::string> models;
  for (const World* world : request.worlds) {
    if (!opens_by_name(world)) break;
    std::string model = "qtab.Model(" + python_string(world->name);
    for (const auto& [key, value] :
         std::map<std::string, std::string>(world->options.rbegin(), world->options.rend())) {
      model += fmt::format(", {}={}", key, python_string(value));
    }
    models.push_back(model + ')');
  }
  const std::string worlds = models.size() < request.worlds.size() ? "world"
                             : models.size() == 1                  ? models[0]
                                                  : fmt::format("[{}]", fmt::join(models, ", "));
  std::vector<std::string> words = {fmt::format("qtab.{}({}", request.verb, worlds)};
  for (const auto& [name, values] : request.settings) {
    std::vector<std::string> spelled;
    spelled.reserve(values.size());
    for (const std::string& value : values) spelled.push_back(python_value(request, name, value));
    const std::string text = fmt::format("{}", fmt::join(spelled, ", "));
    words.back() += ',';
    const bool is_pair = name == "window" || name == "watch";
    words.push_back(as_keyword({name, ""}) + '=' +
                    (is_pair             ? '(' + text + ')'
                     : values.size() > 1 ? '[' + text + ']'
                                         : text));
  }
  for (const Assignments& cell : request.listed) {
    std::vector<std::string> keywords;
    for (const auto& [name, value] : cell) {
      keywords.push_back(as_keyword({name, ""}) + '=' + python_value(request, name, value));
    }
    words.back() += ',';
    words.push_back(fmt::format("{}dict({}){}", &cell == &request.listed.front() ? "cells=[" : "",
                                fmt::join(keywords, ", "),
                                &cell == &request.listed.back() ? "]" : ""));
  }
  words.back() += ')';
  return words;
}

/// The worlds' names and options. Empty unless they are every combination of those.
std::vector<std::string> world_words(std::span<const World* const> worlds) {
  VariedOptions parts = {{"", {}}};
  const auto note = [&](const std::string& key, const std::string& value) {
    auto part = std::find_if(parts.begin(), parts.end(), [&](auto& p) { return p.first == key; });
    auto& values =
        (part == parts.end() ? parts.emplace_back(key, std::vector<std::string>()) : *part).second;
    if (worlds.size() == 1) values.clear();  // Of an option given twice, the last counts.
    if (std::count(values.begin(), values.end(), value) == 0) values.push_back(value);
  };
  for (const World* world : worlds) {
    if (!opens_by_name(world) || world->options.size() != worlds.front()->options.size()) return {};
    note("", world->name);
    for (const auto& [key, value] : world->options) note(key, value);
  }
  std::vector<std::string> words;
  double combinations = 1;
  for (const auto& [key, values] : parts) {
    combinations *= static_cast<double>(values.size());
    const char* flag = values.size() > 1 ? "--vary " : "-o ";
    for (const std::string& value : values) {
      words.push_back(key.empty() ? shell_word(value)
                                  : flag + shell_word(fmt::format("{}={}", key, value)));
    }
  }
  return combinations == static_cast<double>(worlds.size()) ? words : std::vector<std::string>();
}

Recipe recipe_for(const Request& request) {
  std::vector<std::string> words = world_words(request.worlds);
  const auto has_own_rule = [](const Settings& cell) { return cell.algorithm >= kFirstOwnRule; };
  if (words.empty() || std::any_of(request.cells.begin(), request.cells.end(), has_own_rule)) {
    return {python_call(request), true};
  }
  words.insert(words.begin(), fmt::format("qtab {}", request.verb));
  for (const auto& [name, values] : request.settings) {
    const char* separator = name == "window" || name == "watch" ? ":" : ",";
    words.push_back(as_flag({name, fmt::format("{}", fmt::join(values, separator))}));
  }
  for (const Assignments& cell : request.listed) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : cell) parts.push_back(fmt::format("{}={}", name, value));
    words.push_back("--cell " + shell_word(fmt::format("{}", fmt::join(parts, ","))));
  }
  return {words, false};
}

}  // namespace

std::string shell_word(std::string_view word) {
  std::string text = printable(word);
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=.,/:@%").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + '\'';
}

std::string as_keyword(const Mention& setting) {
  const std::string keyword = setting.name == "lambda" ? "lambda_" : setting.name;
  return setting.value.empty() ? keyword : keyword + '=' + python_value(setting.value);
}

std::string Recipe::text() const {
  return in_python
             ? flowed("  ", words) + (needs_note() ? fmt::format("  {}\n", kPythonRecipeNote) : "")
             : flowed("  ", words, " \\");
}

Recipe train_recipe(const World* world, const Settings& settings) {
  const std::span cells(&settings, 1);
  return recipe_for({"train", {world}, cells, changed_settings(world, cells)});
}

Recipe sweep_recipe(const World* world, const SweepPlan& plan) {
  const auto cells = std::span(plan.cells).first(plan.cells_per_world());
  Request request{"sweep", {world}, cells, changed_settings(world, cells)};
  for (std::size_t i = 1; i < plan.worlds.size(); ++i)
    request.worlds.push_back(plan.worlds[i].get());
  std::vector<Axis>& settings = request.settings;
  leave_to_the_worlds(settings, plan);
  request.listed = listed_cells(settings, cells);
  const auto add = [&](const char* name, const auto&... values) {
    settings.push_back({name, {fmt::format("{}", values)...}});
  };
  add("runs", plan.runs);
  if (plan.window) add("window", plan.window->first, plan.window->last);
  if (plan.checkpoints > 0) add("checkpoints", plan.checkpoints);
  if (plan.watched) add("watch", plan.watched->state, plan.watched->action);
  if (plan.within != kGoodGap) add("within", plan.within);
  if (!plan.rank_by.empty()) add("rank_by", plan.rank_by);
  if (plan.exact) add("exact", true);
  if (plan.eval_episodes) add("eval_episodes", *plan.eval_episodes);
  return recipe_for(request);
}

std::vector<std::string> settings_words(const Settings& settings,
                                        std::span<const Setting* const> left_out) {
  std::vector<std::string> words;
  for (const Setting* const listed : settings_of({&settings, 1})) {
    const Setting& setting = *listed;
    const SettingValue value = setting.get(settings);
    const bool wanted = std::find(left_out.begin(), left_out.end(), listed) == left_out.end();
    if (!wanted || !setting.applies(settings)) continue;
    if (value == SettingValue() && setting.name != "alpha") continue;
    words.push_back(fmt::format("{}={}", setting.flag().substr(2), to_text(value)));
  }
  return words;
}

}  // namespace qtab
