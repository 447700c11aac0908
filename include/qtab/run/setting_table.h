#pragma once

#include <functional>
#include <span>
#include <variant>
#include <vector>

#include "qtab/exact/objective.h"
#include "qtab/learn/settings.h"
#include "qtab/worlds/parse.h"

namespace qtab {

/// Not set, a number, a count or a choice.
using SettingValue = std::variant<std::monostate, double, std::uint64_t, std::string>;

/// Text that `Setting::set` reads back exactly; "auto" if not set.
std::string to_text(const SettingValue& value);

/// A setting's one declaration, from which flags, sweep axes, JSON and keywords come.
struct Setting {
  std::string name;  ///< With underscores.
  std::string help;
  std::string range;  ///< In words, such as "a number from 0 to 1".
  std::function<SettingValue(const Settings&)> get;
  /// Throws `InputError`. "auto" clears a setting that is optional.
  std::function<void(Settings&, std::string_view)> set;
  /// Whether it has any effect, given the other settings.
  std::function<bool(const Settings&)> applies;

  std::string flag() const;
};

/// The built-in ones.
std::span<const Setting> all_settings();
/// Those, and then any that the rules of these runs declare.
std::vector<const Setting*> settings_of(std::span<const Settings> runs);
/// By name, with dashes or underscores. Throws `InputError`, naming the nearest.
const Setting& find_setting(std::string_view name);
/// For `define_rule`. All rules share one setting of a name, but each has its own default.
void declare_rule_setting(const std::string& name);

/// The setting that other libraries and tutorials mean by a name such as "learning_rate", or null.
const Setting* setting_known_as(std::string_view name);

/// Settings by name, each with a value as text: flags, keywords or advice.
using Assignments = std::vector<std::pair<std::string, std::string>>;

Settings with_assignments(Settings settings, const Assignments& assignments);

/// What gives these settings again in any process, with the program of a user's rule.
Assignments assignments_for(const Settings& settings);

/// Throws `InputError` if a field is out of range.
void check_settings(const Settings& settings);

/// The objective of `gamma` among the assignments, with these. Throws `InputError` if they also
/// have a step limit that would not count.
Objective objective_from(const Assignments& given, std::optional<std::uint64_t> horizon,
                         bool average);

}  // namespace qtab
