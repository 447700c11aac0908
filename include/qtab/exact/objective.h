#pragma once

// Each state's value under any objective, for the best policy or for a given one.

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "qtab/exact/effort.h"
#include "qtab/model/model.h"

namespace qtab {

/// A horizon keeps a value for each state at each step, up to this many.
inline constexpr std::uint64_t kMaxStagedValues = std::uint64_t{1} << 27;

/// The discounted return, unless `horizon` or `average` says otherwise.
struct Objective {
  std::optional<double> gamma = {};           ///< By default 0.99, but 1 within a horizon.
  std::optional<std::uint64_t> horizon = {};  ///< Only the rewards of this many steps count.
  bool average = false;                       ///< The reward a step, in the long run.

  bool discounted() const { return !horizon && !average; }
  double discount() const { return gamma.value_or(discounted() ? 0.99 : 1); }
  /// Throws `InputError` if the parts contradict each other, or are out of range for the model.
  void check(const Model& model) const;
};

/// An action for each state or a chance for each pair; with neither, the random policy. Within a
/// horizon there may be one such table for each step, end to end.
struct FixedPolicy {
  std::vector<Action> actions = {};
  std::vector<double> probabilities = {};

  bool random() const { return actions.empty() && probabilities.empty(); }
  std::size_t steps(const Model& model) const {
    return actions.size() / model.states() + probabilities.size() / model.pairs();
  }
};

/// A policy from an array of any shape that fits: actions by state, probabilities by pair, or
/// either for each step. NaN is no action. Throws `InputError`.
FixedPolicy policy_from(const Model& model, std::span<const std::size_t> shape,
                        std::vector<double> numbers, const Objective& objective);

struct Valuation {
  Objective objective;
  /// From the start. For the average reward, it is the gain.
  double value = kUnknown;
  /// By state, and within a horizon [step][state]. For the average reward, they are the bias: all
  /// that a state earns beyond its gain. `kUnknown` where the policy can run out of actions.
  std::vector<double> values = {};
  std::vector<double> gains = {};  ///< By state, for the average reward.
  FixedPolicy policy = {};
};

/// The optimum, with the lowest-numbered of tied actions where any of them will do. It has no
/// values if the effort runs out.
Valuation solve(const Model& model, const Objective& objective, const Effort& effort = {});

/// Never solves the world. Throws `PairError` if the policy has no allowed action in a state that
/// it comes to. In other states it needs none.
Valuation evaluate(const Model& model, FixedPolicy policy, const Objective& objective,
                   const Effort& effort = {});

/// The worth of each action, with the valued policy afterwards, at one step of a horizon. For the
/// average reward it is relative, like the bias, and `kForbidden` where the action loses gain.
std::vector<double> action_values(const Model& model, const Valuation& valuation,
                                  std::uint64_t step = 0);

/// The mean from the start of the first values: for the average reward, the start's bias.
double start_value(const Model& model, const Valuation& valuation);

}  // namespace qtab
