#include "qtab/run/own_rule.h"

#include <fmt/format.h>

#include <algorithm>

#include "qtab/algorithms/registry.h"
#include "qtab/run/figures.h"
#include "qtab/run/setting_table.h"

namespace qtab {

Algorithm define_rule(const RuleProgram& program) {
  for (const auto& [name, usual] : program.settings()) {
    const auto is_named = [&name = name](const Setting* setting) {
      return setting->name == name || setting->name + '_' == name;
    };
    const auto built_in = settings_of({});
    const bool is_setting = std::any_of(built_in.begin(), built_in.end(), is_named);
    const bool is_column = find_figure(name) < kFigureCount || name == "world" ||
                           name == "episode_budget" || name == "step_budget";
    if (!is_setting && !is_column) continue;
    throw InputError(fmt::format("rule {} cannot have a setting named {}, which is {}; rename it{}",
                                 program.name(), name,
                                 is_setting ? "a built-in setting" : "a column of a sweep",
                                 name == "alpha" || name == "gamma" ? ", or use t." + name : ""));
  }
  const Algorithm algorithm = register_rule(program);
  for (const auto& setting : program.settings()) declare_rule_setting(setting.name);
  return algorithm;
}

Algorithm rule(const std::string& name, const std::function<void(const SymbolicStep&)>& update,
               const RuleExtras& extras) {
  const auto writer =
      std::make_shared<RuleWriter>(RuleWriter{{name, extras.tables, extras.settings}});
  try {
    update(SymbolicStep(writer));
  } catch (const InputError& error) {
    throw InputError(fmt::format("rule {}, near line {}: {}", name, writer->line, error.what()));
  }
  return define_rule(writer->program);
}

}  // namespace qtab
