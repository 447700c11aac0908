#pragma once

#include "qtab/algorithms/double_q.h"
#include "qtab/algorithms/dyna_q.h"
#include "qtab/algorithms/expected_sarsa.h"
#include "qtab/algorithms/monte_carlo.h"
#include "qtab/algorithms/n_step_sarsa.h"
#include "qtab/algorithms/prioritized_sweeping.h"
#include "qtab/algorithms/psrl.h"
#include "qtab/algorithms/q_lambda.h"
#include "qtab/algorithms/q_learning.h"
#include "qtab/algorithms/sarsa.h"
#include "qtab/algorithms/sarsa_lambda.h"
#include "qtab/algorithms/ucbvi.h"

// Every algorithm, the default first. The type `Name` is chosen by `Algorithm::kName`.
// clang-format off
#define QTAB_ALGORITHMS(EACH) \
  EACH(QLearning) \
  EACH(Sarsa) \
  EACH(ExpectedSarsa) \
  EACH(DoubleQ) \
  EACH(NStepSarsa) \
  EACH(SarsaLambda) \
  EACH(QLambda) \
  EACH(MonteCarlo) \
  EACH(DynaQ) \
  EACH(PrioritizedSweeping) \
  EACH(Psrl) \
  EACH(Ucbvi)
// clang-format on

namespace qtab {

#define QTAB_ENUMERATOR(Name) k##Name,
enum class Algorithm { QTAB_ALGORITHMS(QTAB_ENUMERATOR) };
#undef QTAB_ENUMERATOR

class RuleProgram;

/// Users' rules are numbered from here.
inline constexpr Algorithm kFirstOwnRule{1 << 16};

/// Throws `InputError` for a number that is no `Algorithm`.
[[noreturn]] void refuse_algorithm(Algorithm algorithm);

/// Calls `work` with a value of the algorithm's type.
QTAB_INLINE decltype(auto) with_algorithm(Algorithm algorithm, const auto& work) {
  switch (algorithm) {
#define QTAB_CASE(Name)    \
  case Algorithm::k##Name: \
    return work(Name());
    QTAB_ALGORITHMS(QTAB_CASE)
#undef QTAB_CASE
  }
  if (algorithm < kFirstOwnRule) refuse_algorithm(algorithm);
  return work(OwnRule());
}

/// The built-in ones, in the order of `Algorithm`.
std::span<const Traits> all_algorithms();
const Traits& traits_of(Algorithm algorithm);

/// For `define_rule`, which checks the program's settings first.
Algorithm register_rule(const RuleProgram& program);
/// Null for a built-in algorithm.
const CompiledRule* own_rule_of(Algorithm algorithm);
/// A built-in's name, or the whole program of a user's rule.
std::string definition_of(Algorithm algorithm);

/// The value of an algorithm's own setting.
double value_in(const Settings& settings, const Parameter& parameter);

}  // namespace qtab
