#pragma once

#include <functional>

#include "qtab/learn/settings.h"
#include "qtab/rules/symbol.h"

namespace qtab {

/// Makes a program an algorithm, for as long as the process lives. The same program always gives
/// the same one. Throws `InputError`.
Algorithm define_rule(const RuleProgram& program);

/// What a rule has beside q and the usual settings.
struct RuleExtras {
  std::vector<std::string> tables = {};
  std::vector<RuleProgram::OwnSetting> settings = {};
};

/// An algorithm from a function that updates the tables for one step. It is called once, here.
Algorithm rule(const std::string& name, const std::function<void(const SymbolicStep&)>& update,
               const RuleExtras& extras = {});

}  // namespace qtab
