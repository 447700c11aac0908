#pragma once

// The one place where a policy is set beside the optimum and given a verdict.

#include "qtab/exact/judge.h"
#include "qtab/exact/solve.h"

namespace qtab {

/// A policy within this gap of the optimum has learned the world.
inline constexpr double kGoodGap = 0.01;

/// The effort that suits judging the result of this many steps of training.
Effort effort_for(double steps, const StopFlag* stop = nullptr);

/// Where judging is the work asked for, it counts as this many steps: a few seconds a figure.
inline constexpr double kJudgingSteps = 5e7;

/// Where nobody asked for the optimum, it is found if that takes about half a second or less.
inline constexpr double kCheapSolvingSteps = 1.5e7;

/// In which figures a policy falls behind. One that is unknown is skipped.
struct Shortfall {
  bool known = false;  ///< Whether any could be compared.
  bool in_gap = false;
  bool in_return = false;
  bool in_success = false;

  bool any() const { return in_gap || in_return || in_success; }
};

struct Optimum {
  double value = kUnknown;
  double episode_return = kUnknown;  ///< The most that any policy earns within the step limit.
  /// What a gap is a share of: the optimal value's size or, where that is near 0, its lead over
  /// the random policy's.
  double scale = kUnknown;
  Score policy = {};               ///< The optimal policy's own figures.
  double return_scale = kUnknown;  ///< Like `scale`, for that policy's return.

  /// The share of the optimum that a policy of this value misses.
  double gap(double policy_value) const;
  /// A gap over `within`, or a return or a success over a tenth behind the optimal policy's.
  Shortfall shortfall(const Score& score, double within = kGoodGap) const;
};

/// The exact answer to a world. Its solution holds the `preferred_policy`.
struct ExactAnswer {
  Solution solution;
  Optimum optimal;
  double seconds = 0;           ///< For the Q values alone.
  std::vector<bool> best = {};  ///< From `best_actions`; empty if the Q values are unknown.
};

/// With `max_steps` 0, it leaves out all that depends on the step limit.
ExactAnswer solve(const Model& model, double gamma, std::uint64_t max_steps,
                  const Effort& effort = {});

/// The same, but `effort` does not limit the Q values and the optimal value.
ExactAnswer solve_in_full(const Model& model, double gamma, std::uint64_t max_steps,
                          const Effort& effort);

/// Adds to such an answer for `max_steps` 0 all that it left out, which can take far longer.
void add_step_limit(ExactAnswer& answer, const Model& model, double gamma, std::uint64_t max_steps,
                    const Effort& effort);

/// Fills in the parts of an answer that depend on the step limit, all but the best return.
void score_optimal_policy(ExactAnswer& answer, const Model& model, double gamma,
                          std::uint64_t max_steps, const Effort& effort);

enum class Verdict {
  kUnknown,
  kShort,    ///< It has a `Shortfall`.
  kClose,    ///< It has none, but somewhere that it goes it takes an action that is not a best one.
  kOptimal,  ///< From the start. `Agreement` tells of the other states.
};
const char* name_of(Verdict verdict);

/// Counts of the states in which some policy can come to act.
struct Agreement {
  std::size_t reachable = 0;
  std::optional<std::size_t> best = {};       ///< Where the policy's action is a best one.
  std::optional<std::size_t> unvisited = {};  ///< In training, if the policy comes from a run.
};

/// A policy beside the optimum.
struct Evaluation : ExactAnswer {
  std::vector<Action> policy;  ///< Empty for a stochastic policy.
  Score score;
  double gap = kUnknown;
  Verdict verdict = Verdict::kUnknown;
  Agreement agreement = {};
  bool estimated =
      false;  ///< Whether the model is only an estimate, and its optimum the cautious one.
  const char* kind = "greedy";  ///< Or "random", "given", "optimal" or, from a log, "chosen".
  std::vector<double> probabilities = {};  ///< Of a given stochastic policy.
};

/// Judges the greedy policy of a table that holds `kForbidden` where it must, or for an empty one
/// the random policy. `visits` is the run's table of them, if there is one.
Evaluation evaluate(const Model& model, std::span<const double> q, double gamma,
                    std::uint64_t max_steps, const Effort& effort = {},
                    std::span<const double> visits = {});

/// The same for a discounted policy that has been valued. `for_optimum` limits the search for
/// the optimal values.
Evaluation evaluate(const Model& model, const Valuation& valued, std::uint64_t max_steps,
                    const Effort& effort, const Effort& for_optimum);

/// A policy beside the optimum, by its value alone: `short` if its gap is over 1%, and `optimal` if
/// it has none. Between equal gains of 0, the bias decides.
struct Comparison {
  Valuation own;
  double optimum = kUnknown;
  double gap = kUnknown;
  Verdict verdict = Verdict::kUnknown;
};

Comparison compare(const Model& model, Valuation own, const Effort& effort = {});

/// The answer's own policy, beside it.
Evaluation evaluate_optimum(const Model& model, ExactAnswer answer);

}  // namespace qtab
