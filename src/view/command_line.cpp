#include "qtab/view/command_line.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "qtab/view/text.h"
#include "qtab/worlds/builtins.h"

namespace qtab {
namespace {

std::string python_value(const std::string& value) {
  if (value == "auto" || value == "true") return value == "auto" ? "None" : "True";
  return std::isalpha(static_cast<unsigned char>(value.front())) != 0 ? quote(value) : value;
}

/// Each setting that some cell does not leave to its default, with its values.
std::vector<Axis> changed_settings(const World* world, std::span<const Settings> cells) {
  const std::optional<Outline> outline =
      world != nullptr ? std::optional(outline_of(world->model)) : std::nullopt;
  std::vector<Axis> changed;
  for (const Setting& setting : all_settings()) {
    Axis axis{setting.name, {}};
    std::set<std::string> seen;
    bool all_default = true;
    for (const Settings& cell : cells) {
      // These follow from the world, so most need no flag.
      Settings usual;
      if (outline) {
        usual.max_steps = step_limit(world->model);
        usual.q_init = optimistic_value(*outline, cell.gamma, cell.max_steps.value());
        const StepSizeFall fall = default_step_size(*outline);
        if (fall.power == 1) usual.alpha_visits = fall.visits;
        if (tunes_step_size(cell)) usual.alpha_visits = kUsualAlphaVisits;
      }
      const SettingValue value = setting.get(cell);
      all_default &= value == setting.get(usual);
      if (seen.insert(to_text(value)).second) axis.values.push_back(to_text(value));
    }
    if (!all_default) changed.push_back(std::move(axis));
  }
  return changed;
}

/// One built in Python or C++ has only a description for a name, and a file may since have gone.
bool opens_by_name(const World* world) {
  std::error_code ignored;
  return world != nullptr && (find_builtin(world->name) != nullptr ||
                              std::filesystem::is_regular_file(world->name, ignored));
}

std::vector<std::string> python_call(std::string_view verb, const std::vector<Axis>& settings) {
  std::vector<std::string> words = {fmt::format("qtab.{}(world", verb)};
  for (const auto& [name, values] : settings) {
    std::vector<std::string> spelled;
    spelled.reserve(values.size());
    for (const std::string& value : values) spelled.push_back(python_value(value));
    const std::string text = fmt::format("{}", fmt::join(spelled, ", "));
    words.back() += ',';
    const bool is_pair = name == "window" || name == "watch";
    words.push_back(as_keyword({name, ""}) + '=' +
                    (is_pair             ? '(' + text + ')'
                     : values.size() > 1 ? '[' + text + ']'
                                         : text));
  }
  words.back() += ')';
  return words;
}

Recipe recipe_for(std::string_view verb, const World* world, const std::vector<Axis>& settings) {
  if (!opens_by_name(world)) return {python_call(verb, settings), true};
  std::vector<std::string> words = {fmt::format("qtab {}", verb), shell_word(world->name)};
  for (const auto& [key, value] : world->options) {
    words.push_back("-o " + shell_word(fmt::format("{}={}", key, value)));
  }
  for (const auto& [name, values] : settings) {
    const char* separator = name == "window" || name == "watch" ? ":" : ",";
    words.push_back(as_flag({name, fmt::format("{}", fmt::join(values, separator))}));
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
  return in_python ? flowed("  ", words) + "  " + kPythonRecipeNote + '\n'
                   : flowed("  ", words, " \\");
}

Recipe train_recipe(const World* world, const Settings& settings) {
  return recipe_for("train", world, changed_settings(world, std::span(&settings, 1)));
}

Recipe sweep_recipe(const World* world, const SweepPlan& plan) {
  std::vector<Axis> settings = changed_settings(world, plan.cells);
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
  return recipe_for("sweep", world, settings);
}

std::vector<std::string> settings_words(const Settings& settings,
                                        std::span<const Setting* const> left_out) {
  std::vector<std::string> words;
  for (const Setting& setting : all_settings()) {
    const SettingValue value = setting.get(settings);
    const bool wanted = std::find(left_out.begin(), left_out.end(), &setting) == left_out.end();
    if (!wanted || !setting.applies(settings)) continue;
    if (value == SettingValue() && setting.name != "alpha") continue;
    words.push_back(fmt::format("{}={}", setting.flag().substr(2), to_text(value)));
  }
  return words;
}

}  // namespace qtab
