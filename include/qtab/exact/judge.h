#pragma once

#include <memory>
#include <span>

#include "qtab/exact/effort.h"
#include "qtab/exact/objective.h"
#include "qtab/model/model.h"

namespace qtab {

/// A policy's exact figures, from the start distribution.
struct Score {
  double value = kUnknown;           ///< Discounted, with no step limit.
  double episode_return = kUnknown;  ///< Undiscounted, within the step limit.
  double success = kUnknown;         ///< The chance of a goal within the step limit.
};

/// Each action's chance, [state][action]. Where the policy comes to act, a state's must sum to 1.
struct StochasticPolicy {
  std::span<const double> probabilities;
};

/// Evaluates policies exactly. It keeps its buffers between calls, so give each thread its own.
/// A figure depends on the arguments alone, to the bit, never on earlier calls.
class Judge {
 public:
  explicit Judge(const Model& model);
  Judge(Judge&&) noexcept;
  ~Judge();

  Score score(std::span<const Action> policy, double gamma, std::uint64_t max_steps,
              const Effort& effort = {});
  Score score(StochasticPolicy policy, double gamma, std::uint64_t max_steps,
              const Effort& effort = {});
  /// `score(...).value` alone, which is cheaper.
  double value(std::span<const Action> policy, double gamma, const Effort& effort = {});
  /// The other two figures alone.
  Score within_limit(std::span<const Action> policy, std::uint64_t max_steps,
                     const Effort& effort = {});
  /// With no `gamma`, the value may be left out.
  Score score(const FixedPolicy& policy, std::optional<double> gamma, std::uint64_t max_steps,
              const Effort& effort = {});

  /// Of the policy that picks uniformly among the allowed actions.
  Score score_random(double gamma, std::uint64_t max_steps, const Effort& effort = {});

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace qtab
