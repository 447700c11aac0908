#include "qtab/run/setting_table.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <map>

#include "qtab/algorithms/registry.h"
#include "qtab/model/errors.h"

namespace qtab {
namespace {

using Applies = std::function<bool(const Settings&)>;

constexpr std::uint64_t kMaxSeed = std::numeric_limits<std::int64_t>::max();

template <class T>
SettingValue value_from(const T& field) {
  return field;
}
template <class T>
SettingValue value_from(const std::optional<T>& field) {
  return field ? SettingValue(*field) : SettingValue();
}

double parse_as(const std::string& name, std::string_view text, double least, double most) {
  return parse_number(mention(name), text, least, most);
}
std::uint64_t parse_as(const std::string& name, std::string_view text, std::uint64_t least,
                       std::uint64_t most) {
  return parse_count(mention(name), text, least, most);
}

std::string range_of(double least, double most) { return number_range(least, most); }
std::string range_of(std::uint64_t least, std::uint64_t most) { return count_range(least, most); }

bool always(const Settings& /*settings*/) { return true; }

template <class Field, class Value>
Setting declare(const char* name, Field Settings::*field, Value least, Value most, const char* help,
                Applies applies) {
  const auto set = [=](Settings& settings, std::string_view text) {
    if constexpr (!std::is_arithmetic_v<Field>) {
      if (text == "auto") return (settings.*field).reset();
    }
    settings.*field = parse_as(name, text, least, most);
  };
  const auto get = [=](const Settings& settings) { return value_from(settings.*field); };
  return {name, help, range_of(least, most), get, set, std::move(applies)};
}

template <class Field>
Setting number(const char* name, Field Settings::*field, double least, double most,
               const char* help, Applies applies = always) {
  return declare(name, field, least, most, help, std::move(applies));
}

template <class Field>
Setting count(const char* name, Field Settings::*field, std::uint64_t least, std::uint64_t most,
              const char* help, Applies applies = always) {
  return declare(name, field, least, most, help, std::move(applies));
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
  const std::string help(parameter.help);
  const Applies applies = [name](const Settings& settings) {
    return traits_of(settings.algorithm).find(name) < kMaxParameters;
  };
  return std::visit(
      [&]<class Source>(Source source) {
        constexpr bool kIsCount = std::is_same_v<Source, std::uint64_t> ||
                                  std::is_same_v<Source, std::uint64_t Settings::*>;
        using Value = std::conditional_t<kIsCount, std::uint64_t, double>;
        const auto least = static_cast<Value>(parameter.least);
        const auto most = static_cast<Value>(parameter.most);
        const auto get = [=](const Settings& settings) {
          return SettingValue(static_cast<Value>(value_in(settings, parameter)));
        };
        const auto set = [=](Settings& settings, std::string_view text) {
          const Value value = parse_as(name, text, least, most);
          if constexpr (std::is_member_pointer_v<Source>) {
            settings.*source = value;
          } else {
            // A default is left out, so that equal settings compare equal.
            settings.parameters.erase(name);
            if (value != source) settings.parameters[name] = static_cast<double>(value);
          }
        };
        return Setting{name, help, range_of(least, most), get, set, applies};
      },
      parameter.source);
}

std::vector<std::string> algorithm_names() {
  std::vector<std::string> names;
  for (const Traits& algorithm : all_algorithms()) names.emplace_back(algorithm.name);
  return names;
}

Applies exploring_by(Exploration exploration) {
  return [=](const Settings& settings) { return settings.exploration == exploration; };
}

std::vector<Setting> declare_settings() {
  using S = Settings;
  const Applies by_visits = [](const S& s) { return !s.alpha; };
  const Applies by_epsilon = exploring_by(Exploration::kEpsilonGreedy);
  std::vector<Setting> settings = {
      one_of("algorithm", &S::algorithm, algorithm_names(), "The learning rule"),
      number("alpha", &S::alpha, kAboveZero, 1,
             "A constant step size. Without it, the step size falls with a pair's visits"),
      number("alpha_visits", &S::alpha_visits, kAboveZero, kMaxMagnitude,
             "H in the falling step size (H / (H + visits))^power", by_visits),
      number("alpha_power", &S::alpha_power, kAboveZero, 1, "The power in the falling step size",
             by_visits),
      number("alpha_decay", &S::alpha_decay, kAboveZero, 1,
             "Multiplies the step size after each episode"),
      number("alpha_min", &S::alpha_min, 0, 1, "A falling or decaying step size stops here",
             [](const S& s) { return !s.alpha || s.alpha_decay != 1; }),
      number("gamma", &S::gamma, 0, 1, "The discount"),
      one_of("exploration", &S::exploration, {"epsilon-greedy", "softmax", "ucb"},
             "How actions are chosen while learning"),
      number("epsilon", &S::epsilon, 0, 1, "The chance of a random action in the first episode",
             by_epsilon),
      number("epsilon_decay", &S::epsilon_decay, 0, 1, "Multiplies epsilon after each episode",
             by_epsilon),
      number("epsilon_min", &S::epsilon_min, 0, 1, "Epsilon falls no lower", by_epsilon),
      count("epsilon_linear", &S::epsilon_linear, 1, kMaxCount,
            "Epsilon falls to its minimum in a straight line over this many episodes", by_epsilon),
      one_of("epsilon_per", &S::epsilon_per, {"episode", "step"},
             "Whether epsilon falls after each episode or each step", by_epsilon),
      number("temperature", &S::temperature, kAboveZero, kMaxMagnitude,
             "Softmax's temperature, in units of reward", exploring_by(Exploration::kSoftmax)),
      number("ucb_c", &S::ucb_c, 0, kMaxMagnitude, "UCB's bonus, in units of reward",
             exploring_by(Exploration::kUcb)),
      number("q_init", &S::q_init, -kMaxMagnitude, kMaxMagnitude,
             "Every pair's first value. Without it, an optimistic one from the reward bounds"),
      one_of("ties", &S::ties, {"random", "first"}, "The choice among equal best actions",
             [](const S& s) { return s.exploration != Exploration::kSoftmax; }),
      count("episodes", &S::episodes, 1, kMaxCount, "Stop after this many episodes"),
      count("steps", &S::steps, 1, kMaxCount,
            "Stop after this many steps. With neither budget, one that suits the world"),
      count("max_steps", &S::max_steps, 1, kMaxCount,
            "The step limit of an episode. Without it, the world's own or a generous one"),
      count("seed", &S::seed, 0, kMaxSeed, "The same seed gives the same run, to the bit"),
  };
  // The algorithms' own settings stand before the budgets.
  const std::size_t general = settings.size();
  std::vector<Parameter> declared = {{}};
  for (const Traits& algorithm : all_algorithms()) {
    for (const Parameter& parameter : algorithm.parameters) {
      if (std::count(declared.begin(), declared.end(), parameter) > 0) continue;
      for (const Setting& other : settings) {
        if (other.name == parameter.name) throw std::logic_error("two settings are " + other.name);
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

void check_settings(const Settings& settings) {
  const Settings defaults;
  Settings copy;
  traits_of(settings.algorithm);
  for (const auto& [name, value] : settings.parameters) {
    find_setting(name).set(copy, to_text(value));
  }
  for (const Setting& setting : all_settings()) {
    const SettingValue value = setting.get(settings);
    if (value != setting.get(defaults)) setting.set(copy, to_text(value));
  }
  for (const auto& [name, value] : settings.parameters) {
    if (find_setting(name).get(settings) == find_setting(name).get(copy)) continue;
    throw InputError(mention(name) + " is a member of Settings, not one of its parameters");
  }
}

}  // namespace qtab
