#include "qtab/run/setting_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>
#include <mutex>

#include "qtab/algorithms/registry.h"
#include "qtab/model/errors.h"
#include "qtab/run/own_rule.h"

namespace qtab {
namespace {

using Applies = std::function<bool(const Settings&)>;

constexpr std::uint64_t kMaxSeed = std::numeric_limits<std::int64_t>::max();

bool always(const Settings& /*settings*/) { return true; }

/// A number or a count from `least` to `most`. `put` gets nothing for "auto", if that is allowed.
template <class Value, class Get, class Put>
Setting ranged(const std::string& name, Value least, Value most, std::string_view help,
               bool optional, Get get, Put put, Applies applies) {
  constexpr bool kIsCount = std::is_integral_v<Value>;
  const auto set = [=](Settings& settings, std::string_view text) {
    if (optional && text == "auto") return put(settings, std::optional<Value>());
    if constexpr (kIsCount)
      put(settings, std::optional(parse_count(mention(name), text, least, most)));
    if constexpr (!kIsCount)
      put(settings, std::optional(parse_number(mention(name), text, least, most)));
  };
  const std::string range = kIsCount ? count_range(least, most) : number_range(least, most);
  return {name, std::string(help), range, get, set, std::move(applies)};
}

template <class Field>
Setting member(const std::string& name, Field Settings::*field, auto least, auto most,
               std::string_view help, Applies applies = always) {
  using Value = typename decltype(std::optional(Settings().*field))::value_type;
  const auto get = [=](const Settings& settings) {
    const std::optional<Value> value = settings.*field;
    return value ? SettingValue(*value) : SettingValue();
  };
  const auto put = [=](Settings& settings, std::optional<Value> value) {
    settings.*field = value ? Field(*value) : Field();
  };
  return ranged<Value>(name, least, most, help, !std::is_arithmetic_v<Field>, get, put, applies);
}

template <class Enum>
Setting one_of(const char* name, Enum Settings::*field, const std::vector<std::string>& choices,
               const char* help, Applies applies = always) {
  const auto get = [=](const Settings& settings) {
    return SettingValue(choices.at(static_cast<std::size_t>(settings.*field)));
  };
  const auto set = [=](Settings& settings, std::string_view text) {
    std::string typed(text);
    for (char& c : typed) c = c == '_' ? '-' : static_cast<char>(std::tolower(c & 0xff));
    if (typed == "prioritised-sweeping") typed = "prioritized-sweeping";
    const auto found = std::find(choices.begin(), choices.end(), typed);
    if (found == choices.end()) throw InputError(unknown_name(mention(name), text, choices));
    settings.*field = static_cast<Enum>(found - choices.begin());
  };
  return {name, help, fmt::format("{}", fmt::join(choices, ", ")), get, set, std::move(applies)};
}

Setting declare_parameter(const Parameter& parameter) {
  const std::string name(parameter.name);
  const Applies applies = [name](const Settings& settings) {
    return traits_of(settings.algorithm).find(name) < kMaxParameters;
  };
  return std::visit(
      [&]<class Source>(Source source) {
        if constexpr (std::is_member_pointer_v<Source>) {
          return member(name, source, parameter.least, parameter.most, parameter.help, applies);
        } else {
          const auto get = [=](const Settings& s) { return Source(value_in(s, parameter)); };
          const auto put = [=](Settings& settings, std::optional<Source> value) {
            // A default is left out, so that equal settings compare equal.
            settings.parameters.erase(name);
            if (value != source) settings.parameters[name] = *value;
          };
          return ranged<Source>(name, parameter.least, parameter.most, parameter.help, false, get,
                                put, applies);
        }
      },
      parameter.source);
}

bool learns_by_steps(const Settings& settings) { return !traits_of(settings.algorithm).plans; }

Applies exploring_by(Exploration exploration) {
  return [=](const Settings& s) { return s.exploration == exploration && learns_by_steps(s); };
}

/// It shows a user's rule by its name, and takes its whole program.
Setting algorithm_setting() {
  std::vector<std::string> names;
  for (const Traits& algorithm : all_algorithms()) names.emplace_back(algorithm.name);
  Setting setting = one_of("algorithm", &Settings::algorithm, names, "The learning rule");
  setting.get = [](const Settings& s) { return std::string(traits_of(s.algorithm).name); };
  setting.set = [by_name = setting.set](Settings& settings, std::string_view text) {
    if (!text.starts_with(RuleProgram::kOpening)) return by_name(settings, text);
    settings.algorithm = define_rule(RuleProgram::parse(text));
  };
  return setting;
}

struct RuleSettings {
  std::mutex mutex;
  std::map<std::string, Setting, std::less<>> by_name;
};

RuleSettings& rule_settings() {
  static auto* const settings = new RuleSettings;
  return *settings;
}

std::vector<Setting> declare_settings() {
  using S = Settings;
  const Applies by_visits = [](const S& s) { return !s.alpha && learns_by_steps(s); };
  const Applies by_epsilon = exploring_by(Exploration::kEpsilonGreedy);
  std::vector<Setting> settings = {
      algorithm_setting(),
      member("alpha", &S::alpha, kAboveZero, 1,
             "A constant step size. Without it, the step size falls with a pair's visits",
             learns_by_steps),
      member("alpha_visits", &S::alpha_visits, kAboveZero, kMaxMagnitude,
             "H in the falling step size (H / (H + visits))^power. Without it, 100, or more on "
             "long routes",
             by_visits),
      member("alpha_power", &S::alpha_power, kAboveZero, 1, "The power in the falling step size",
             by_visits),
      member("alpha_decay", &S::alpha_decay, kAboveZero, 1,
             "Multiplies the step size after each episode", learns_by_steps),
      member("alpha_min", &S::alpha_min, 0, 1, "A falling or decaying step size stops here",
             [](const S& s) { return (!s.alpha || s.alpha_decay != 1) && learns_by_steps(s); }),
      member("gamma", &S::gamma, 0, 1, "The discount"),
      one_of("exploration", &S::exploration, {"epsilon-greedy", "softmax", "ucb"},
             "How actions are chosen while learning", learns_by_steps),
      member("epsilon", &S::epsilon, 0, 1, "The chance of a random action in the first episode",
             by_epsilon),
      member("epsilon_decay", &S::epsilon_decay, 0, 1, "Multiplies epsilon after each episode",
             by_epsilon),
      member("epsilon_min", &S::epsilon_min, 0, 1, "Epsilon falls no lower", by_epsilon),
      member("epsilon_linear", &S::epsilon_linear, 1, kMaxCount,
             "Epsilon falls to its minimum in a straight line over this many episodes", by_epsilon),
      one_of("epsilon_per", &S::epsilon_per, {"episode", "step"},
             "Whether epsilon falls after each episode or each step", by_epsilon),
      member("temperature", &S::temperature, kAboveZero, kMaxMagnitude,
             "Softmax's temperature, in units of reward", exploring_by(Exploration::kSoftmax)),
      member("ucb_c", &S::ucb_c, 0, kMaxMagnitude, "UCB's bonus, in units of reward",
             exploring_by(Exploration::kUcb)),
      member("q_init", &S::q_init, -kMaxMagnitude, kMaxMagnitude,
             "Every pair's first value. Without it, an optimistic one from the reward bounds",
             learns_by_steps),
      one_of("ties", &S::ties, {"random", "first"}, "The choice among equal best actions",
             [](const S& s) { return s.exploration != Exploration::kSoftmax; }),
      member("episodes", &S::episodes, 1, kMaxCount, "Stop after this many episodes"),
      member("steps", &S::steps, 1, kMaxCount,
             "Stop after this many steps. With neither budget, one that suits the world"),
      member("max_steps", &S::max_steps, 1, kMaxCount,
             "The step limit of an episode. Without it, the world's own or a generous one"),
      member("seed", &S::seed, 0, kMaxSeed, "The same seed gives the same run, to the bit"),
  };
  // The algorithms' own settings stand before the budgets.
  const std::size_t general = settings.size();
  std::vector<Parameter> declared = {{}};
  for (const Traits& algorithm : all_algorithms()) {
    for (const Parameter& parameter : algorithm.parameters) {
      if (std::count(declared.begin(), declared.end(), parameter) > 0) continue;
      for (const Setting& other : settings) {
        if (other.name != parameter.name) continue;
        throw std::logic_error(
            fmt::format("{} declares a second setting named {}; share one Parameter, or rename it",
                        algorithm.name, other.name));
      }
      declared.push_back(parameter);
      settings.push_back(declare_parameter(parameter));
    }
  }
  const auto own = settings.begin() + general;
  std::rotate(std::find_if(settings.begin(), own, [](auto& s) { return s.name == "episodes"; }),
              own, settings.end());
  return settings;
}

}  // namespace

std::string to_text(const SettingValue& value) {
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{}", *number);
  if (const auto* count = std::get_if<std::uint64_t>(&value)) return std::to_string(*count);
  if (const auto* choice = std::get_if<std::string>(&value)) return *choice;
  return "auto";
}

std::string Setting::flag() const { return as_flag({name, ""}); }

std::span<const Setting> all_settings() {
  static const std::vector<Setting> settings = declare_settings();
  return settings;
}

void declare_rule_setting(const std::string& name) {
  const auto get = [name](const Settings& settings) -> SettingValue {
    const Traits& traits = traits_of(settings.algorithm);
    const std::size_t place = traits.find(name);
    if (place < kMaxParameters) return value_in(settings, traits.parameters[place]);
    const auto given = settings.parameters.find(name);
    return given == settings.parameters.end() ? SettingValue() : given->second;
  };
  const auto put = [name](Settings& settings, std::optional<double> value) {
    settings.parameters.erase(name);
    if (value) settings.parameters[name] = *value;
  };
  const auto applies = [name](const Settings& settings) {
    return traits_of(settings.algorithm).find(name) < kMaxParameters;
  };
  const std::lock_guard lock(rule_settings().mutex);
  rule_settings().by_name.try_emplace(
      name, ranged<double>(name, -kMaxMagnitude, kMaxMagnitude, "", true, get, put, applies));
}

std::vector<const Setting*> settings_of(std::span<const Settings> runs) {
  std::vector<const Setting*> settings;
  for (const Setting& setting : all_settings()) settings.push_back(&setting);
  for (const Settings& run : runs) {
    if (run.algorithm < kFirstOwnRule) continue;
    for (const Parameter& parameter : traits_of(run.algorithm).parameters) {
      if (parameter.name.empty()) break;
      const Setting* own = &find_setting(parameter.name);
      if (std::count(settings.begin(), settings.end(), own) == 0) settings.push_back(own);
    }
  }
  return settings;
}

const Setting* setting_known_as(std::string_view name) {
  static const std::map<std::string, const char*> synonyms = {
      {"learning_rate", "alpha"},     {"lr", "alpha"},
      {"step_size", "alpha"},         {"discount", "gamma"},
      {"discount_factor", "gamma"},   {"eps", "epsilon"},
      {"epsilon_start", "epsilon"},   {"epsilon_end", "epsilon_min"},
      {"min_epsilon", "epsilon_min"}, {"decay_rate", "epsilon_decay"},
      {"n_episodes", "episodes"},     {"num_episodes", "episodes"},
      {"algo", "algorithm"},          {"max_episode_steps", "max_steps"}};
  const auto found = synonyms.find(std::string(name));
  return found == synonyms.end() ? nullptr : &find_setting(found->second);
}

const Setting& find_setting(std::string_view name) {
  std::string wanted(name);
  std::replace(wanted.begin(), wanted.end(), '-', '_');
  std::vector<std::string> names;
  for (const Setting& setting : all_settings()) {
    if (setting.name == wanted) return setting;
    names.push_back(setting.name);
  }
  {
    const std::lock_guard lock(rule_settings().mutex);
    for (const auto& [own, setting] : rule_settings().by_name) {
      if (own == wanted) return setting;
      names.push_back(own);
    }
  }
  if (const Setting* meant = setting_known_as(wanted)) {
    throw InputError(
        fmt::format("unknown setting {}; did you mean '{}'?", quote(name), meant->name));
  }
  throw InputError(unknown_name("setting", name, names));
}

Settings with_assignments(Settings settings, const Assignments& assignments) {
  for (const auto& [name, value] : assignments) find_setting(name).set(settings, value);
  return settings;
}

Assignments assignments_for(const Settings& settings) {
  Assignments assignments;
  for (const Setting* setting : settings_of({&settings, 1})) {
    assignments.emplace_back(setting->name, to_text(setting->get(settings)));
  }
  assignments.front().second = definition_of(settings.algorithm);
  return assignments;
}

void check_settings(const Settings& settings) {
  const Settings defaults{settings.algorithm};
  Settings copy = defaults;
  traits_of(settings.algorithm);
  for (const auto& [name, value] : settings.parameters) {
    const Setting& setting = find_setting(name);
    setting.set(copy, to_text(value));
    if (setting.get(settings) == setting.get(copy)) continue;
    throw InputError(mention(name) + " is a member of Settings, not one of its parameters");
  }
  for (const Setting& setting : all_settings()) {
    const SettingValue value = setting.get(settings);
    if (value != setting.get(defaults)) setting.set(copy, to_text(value));
  }
}

Objective objective_from(const Assignments& given, std::optional<std::uint64_t> horizon,
                         bool average) {
  const Settings settings = with_assignments({}, given);
  Objective objective{.horizon = horizon, .average = average};
  for (const auto& [name, value] : given) {
    if (name == "gamma") objective.gamma = settings.gamma;
  }
  if (settings.max_steps && !objective.discounted()) {
    throw InputError(mention(average ? "average" : "horizon") +
                     " says which steps count, so it takes no " + mention("max_steps"));
  }
  return objective;
}

}  // namespace qtab
