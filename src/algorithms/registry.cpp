#include "qtab/algorithms/registry.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "rules/compiled_rule.h"

namespace qtab {
namespace {

#define QTAB_TRAITS(Name) PartsOf<Name>::kTraits,
constexpr std::array kRegistered = {QTAB_ALGORITHMS(QTAB_TRAITS)};
#undef QTAB_TRAITS

constexpr bool has_own_name(const Traits& one) {
  const auto namesake = [&](const Traits& other) { return other.name == one.name; };
  return std::count_if(kRegistered.begin(), kRegistered.end(), namesake) == 1;
}
static_assert(std::all_of(kRegistered.begin(), kRegistered.end(), has_own_name));

constexpr bool defaults_are_in_range(const Traits& algorithm) {
  return std::all_of(algorithm.parameters.begin(), algorithm.parameters.end(), [](auto& setting) {
    if (setting.source.index() > 1) return true;
    const double usual =
        setting.source.index() == 0 ? std::get<0>(setting.source) : std::get<1>(setting.source);
    return setting.least <= usual && usual <= setting.most;
  });
}
static_assert(std::all_of(kRegistered.begin(), kRegistered.end(), defaults_are_in_range));

/// Its traits point into it, so it never moves.
struct DefinedRule {
  explicit DefinedRule(CompiledRule compiled)
      : rule(std::move(compiled)), name(rule.program.name()) {
    // So that a table can show it beside a built-in of the same name.
    const auto namesake = [&](const Traits& other) { return other.name == name; };
    if (std::any_of(kRegistered.begin(), kRegistered.end(), namesake)) name += "_rule";
    traits = {.name = name,
              .on_policy = rule.uses(Op::kNextAction) || rule.uses(Op::kNextPolicy),
              .uses_next_action = rule.uses(Op::kNextAction),
              .estimates = rule.own_tables(),
              .scans_row = rule.rows > 0};
    for (const auto& [setting, usual] : rule.program.settings()) {
      traits.parameters.at(traits.find("")) = {setting, usual, -kMaxMagnitude, kMaxMagnitude};
    }
  }

  CompiledRule rule;
  std::string name;
  Traits traits;
};

struct DefinedRules {
  std::mutex mutex;
  std::deque<DefinedRule> rules;
  std::map<std::string, Algorithm> by_text;
};

/// Never destroyed, since threads may still be training when the process exits.
DefinedRules& defined_rules() {
  static auto* const rules = new DefinedRules;
  return *rules;
}

const DefinedRule& defined_rule(Algorithm algorithm) {
  auto& [mutex, rules, by_text] = defined_rules();
  const std::lock_guard lock(mutex);
  const std::size_t number = static_cast<std::size_t>(algorithm) - std::size_t(kFirstOwnRule);
  if (number >= rules.size()) refuse_algorithm(algorithm);
  return rules[number];
}

}  // namespace

Algorithm register_rule(const RuleProgram& program) {
  auto& [mutex, rules, by_text] = defined_rules();
  const std::string text = program.text();
  const std::lock_guard lock(mutex);
  if (!by_text.contains(text)) {
    rules.emplace_back(compile(program));
    by_text[text] = static_cast<Algorithm>(std::size_t(kFirstOwnRule) + rules.size() - 1);
  }
  return by_text[text];
}

const CompiledRule* own_rule_of(Algorithm algorithm) {
  return algorithm < kFirstOwnRule ? nullptr : &defined_rule(algorithm).rule;
}

std::string definition_of(Algorithm algorithm) {
  const CompiledRule* rule = own_rule_of(algorithm);
  return rule != nullptr ? rule->program.text() : std::string(traits_of(algorithm).name);
}

void refuse_algorithm(Algorithm algorithm) {
  throw InputError("there is no algorithm number " + std::to_string(static_cast<int>(algorithm)));
}

std::span<const Traits> all_algorithms() { return kRegistered; }

const Traits& traits_of(Algorithm algorithm) {
  const auto number = static_cast<std::size_t>(algorithm);
  return number < kRegistered.size() ? kRegistered[number] : defined_rule(algorithm).traits;
}

double value_in(const Settings& settings, const Parameter& parameter) {
  return std::visit(
      [&](auto source) -> double {
        if constexpr (std::is_member_pointer_v<decltype(source)>) {
          return settings.*source;
        } else {
          const auto given = settings.parameters.find(parameter.name);
          return given == settings.parameters.end() ? source : given->second;
        }
      },
      parameter.source);
}

}  // namespace qtab
