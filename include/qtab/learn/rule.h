#pragma once

// A rule says what the future after a step is worth. It is a pure function of the step, written
// once over `double` or a vector of them, and it draws no random number itself.

#include <array>
#include <concepts>
#include <string_view>
#include <variant>

#include "qtab/learn/detail/rows.h"
#include "qtab/learn/settings.h"

namespace qtab {

/// What a step says a pair is worth. Nothing follows a terminated step.
template <class Real, class Mask>
QTAB_INLINE Real td_target(Real reward, Real gamma, Real future, Mask terminated) {
  return reward + gamma * where(terminated, Real(0.0), future);
}

/// Every update: `error` is the target less the value that it is measured against.
template <class Real>
QTAB_INLINE Real corrected(Real value, Real alpha, Real error) {
  return value + alpha * error;
}

/// A setting of an algorithm's own. It becomes a flag, a keyword, a sweep axis and a saved value.
struct Parameter {
  std::string_view name = {};  ///< With underscores.
  /// Its default, or the member of `Settings` that holds it. A whole number makes it a count.
  std::variant<double, std::uint64_t, double Settings::*, std::uint64_t Settings::*> source = {};
  double least = 0;
  double most = 0;
  std::string_view help = {};

  bool operator==(const Parameter&) const = default;
};

/// What the engine must know of a rule or an algorithm.
struct Traits {
  std::string_view name;   ///< For `--algorithm`.
  bool on_policy = false;  ///< It learns the values of the policy that explores.
  bool uses_next_action = false;
  bool uses_coin = false;
  /// How many tables it learns in place of one. It then has `estimate_to_update(t)`, and
  /// `combined(values)` for the value to act on, which must be x if all of them are x.
  std::size_t estimates = 0;
  std::string_view acts_on = {};  ///< What `combined` gives, in words.
  bool scans_row = false;  ///< It reads every value of the next row, so lanes pay on wide rows too.
  bool replays = false;    ///< It replays remembered outcomes as if they were certain.
  /// A step changes many values and reads few, so best actions are found only when they are read.
  bool changes_many_values = false;
  bool keeps_episode = false;  ///< Its memory grows with every step until the episode ends.
  /// It chooses actions by `act(learner, state, bits)`, and has no use for ε or a step size.
  bool plans = false;
  std::array<Parameter, kMaxParameters> parameters = {};

  /// Its place in `parameters`, or `kMaxParameters`. The empty name finds the first free place.
  constexpr std::size_t find(std::string_view parameter) const {
    std::size_t place = 0;
    while (place < kMaxParameters && parameters[place].name != parameter) ++place;
    return place;
  }
};

/// What is settled before a rule runs. `Owner` has the `kTraits` in effect.
template <class Owner, class L>
struct Given {
  using Word = typename L::Word;
  static constexpr const Traits& kTraits = Owner::kTraits;

  const typename L::Real* parameters;
  Word picked = 0U;
  Word bits = 0U;

  /// The action that follows this step.
  QTAB_INLINE Word next_action() const {
    static_assert(kTraits.uses_next_action, "set .uses_next_action = true in the rule's kTraits");
    return picked;
  }
  /// 64 random bits, new at each step; `uniform` and `below` make numbers of them.
  QTAB_INLINE Word coin() const {
    static_assert(kTraits.uses_coin, "set .uses_coin = true in the rule's kTraits");
    return bits;
  }
};

/// The value of one of the algorithm's own settings, in this run.
template <const Parameter& kParameter, class Input>
QTAB_INLINE auto setting(const Input& t) {
  constexpr std::size_t kPlace = Input::kTraits.find(kParameter.name);
  static_assert(kPlace < kMaxParameters, "list the setting in .parameters of kTraits");
  return t.parameters[kPlace];
}

/// What a rule may read of a step, whichever back end took it. Rows are the next state's, and
/// `best_value`, `best_action` and `value_of` read them.
template <class R>
struct RuleInput : Given<R, Scalar> {
  RowView<double> next_q;
  RowView<double> next_estimate(std::uint64_t /*which*/) const {
    static_assert(R::kTraits.estimates > 0, "set .estimates in the rule's kTraits");
    return next_q;
  }
  /// The mean of `next_q` under the policy that explores.
  double expected_next_q() const;
};

template <class R>
concept HasTraits = requires {
  { R::kTraits } -> std::convertible_to<const Traits&>;
};

template <class R>
concept CombinesEstimates = requires(const RuleInput<R>& t, const double* values) {
  { R::estimate_to_update(t) } -> std::same_as<std::uint64_t>;
  { R::combined(values) } -> std::same_as<double>;
};

/// The engine moves the step's pair towards reward + γ × `future(t)`, or the reward alone if the
/// step terminated.
template <class R>
concept Rule = HasTraits<R> && requires(const RuleInput<R>& t) {
  { R::future(t) } -> std::same_as<double>;
};

}  // namespace qtab
