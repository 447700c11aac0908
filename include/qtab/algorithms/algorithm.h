#pragma once

// An algorithm that is built in is one of two things.
//
// - A `Rule`. The engine applies it to each step, alone or in vector lanes.
// - A type that names a `Rule` and a `Memory`, and has `learn(learner, t)` make a step's updates
//   through `backends/detail/learner.h`. Such runs go one at a time.

#include "qtab/algorithms/detail/named_arrays.h"
#include "qtab/learn/detail/loop_settings.h"
#include "qtab/learn/events.h"
#include "qtab/learn/rule.h"

namespace qtab {

/// What an algorithm keeps beside its tables. It is made from the numbers of states and actions,
/// and one whose size follows those has `add_state()`, for tables that grow.
template <class M>
concept AlgorithmMemory = std::copyable<M> &&
    std::constructible_from<M, std::size_t, std::size_t> &&
    requires(M& memory, const M& kept, NamedArrays& arrays) {
  memory.forget_episode();
  kept.save(arrays);
  memory.load(arrays);
};

template <class A>
concept HasMemory = requires {
  typename A::Memory;
};

/// In a type derived from this and an algorithm, a name is ambiguous just if the algorithm has it.
struct RivalNames {
  int learn;
  int future;
};
template <class A>
struct WithRivalNames : A, RivalNames {};

/// An algorithm's rule, and its traits together with the rule's.
template <class A>
struct PartsOf {
  static_assert(Rule<A>,
                "an algorithm needs `static constexpr Traits kTraits`, and either a static "
                "`future(const auto& t)` that returns a value, or `Rule`, `Memory` and `learn`");
  static_assert(A::kTraits.estimates == 0 || CombinesEstimates<A>,
                "a rule with estimates needs `estimate_to_update(t)` and `combined(values)`");
  static_assert(
      !requires { typename A::Rule; } && requires { &WithRivalNames<A>::learn; },
      "an algorithm with a `learn` or a `Rule` needs a `Memory` too");
  using Rule = A;
  static constexpr Traits kTraits = A::kTraits;
};

template <HasMemory A>
struct PartsOf<A> {
  using Rule = typename A::Rule;
  static_assert(AlgorithmMemory<typename A::Memory>,
                "a Memory is made from (states, actions), and has forget_episode, save and load");
  static_assert(
      requires { &WithRivalNames<A>::future; },
      "an algorithm with a `Memory` takes its `future` from its `Rule`");
  static_assert(PartsOf<Rule>::kTraits.estimates == 0, "only a plain rule can have estimates");

  static constexpr Traits kTraits = [] {
    Traits traits = A::kTraits;
    traits.on_policy |= Rule::kTraits.on_policy;
    traits.uses_next_action |= Rule::kTraits.uses_next_action;
    traits.uses_coin |= Rule::kTraits.uses_coin;
    for (const Parameter& parameter : Rule::kTraits.parameters) {
      if (!parameter.name.empty()) traits.parameters.at(traits.find("")) = parameter;
    }
    return traits;
  }();
};

/// Stands for every rule that a user defines. `LoopFlags` tells which it is, at run time.
struct OwnRule {};

template <>
struct PartsOf<OwnRule> {
  using Rule = OwnRule;
  static constexpr Traits kTraits{.name = "", .uses_next_action = true};
};

template <class A>
QTAB_INLINE constexpr bool picks_next_action(const LoopFlags& flags) {
  return std::is_same_v<A, OwnRule> ? flags.picks_next_action
                                    : PartsOf<A>::kTraits.uses_next_action;
}

/// A memory that is a list of records, one a step of this episode. They are saved as `kName`.
template <class Record>
struct EpisodeMemory {
  std::vector<Record> records;

  EpisodeMemory(std::size_t /*states*/, std::size_t /*actions*/) {}
  void forget_episode() { records.clear(); }
  void save(NamedArrays& arrays) const { arrays.put<Record>(Record::kName, records); }
  void load(NamedArrays& arrays) { records = arrays.take<Record>(Record::kName); }
};

}  // namespace qtab
