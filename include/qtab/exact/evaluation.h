#pragma once

#include "qtab/exact/judge.h"
#include "qtab/exact/solve.h"

namespace qtab {

/// A policy within this gap of the optimum has learned the world.
inline constexpr double kGoodGap = 0.01;

/// The effort that suits judging the result of this many steps of training.
Effort effort_for(double steps, const StopFlag* stop = nullptr);

/// Where judging is the work asked for, it counts as this many steps: a few seconds a figure.
inline constexpr double kJudgingSteps = 5e7;

struct Optimum {
  double value = kUnknown;
  double episode_return = kUnknown;
  /// What a gap is a share of: the optimal value's size or, where that is near 0, its lead over
  /// the random policy's.
  double scale = kUnknown;

  /// The share of the optimum that a policy of this value misses.
  double gap(double policy_value) const;
};

double gap_scale(const Model& model, double optimal_value, double gamma, const Effort& effort);

/// The exact answer to a world.
struct ExactAnswer {
  Solution solution;
  Optimum optimal;
  double seconds;  ///< For `solution` alone.
};

ExactAnswer solve(const Model& model, double gamma, std::uint64_t max_steps,
                  const Effort& effort = {});

/// The same, but `effort` does not limit the Q values and the optimal value.
ExactAnswer solve_in_full(const Model& model, double gamma, std::uint64_t max_steps,
                          const Effort& effort);

/// A policy beside the optimum.
struct Evaluation : ExactAnswer {
  std::vector<Action> policy;  ///< Empty for the random policy.
  Score score;
  double gap;
};

/// Judges the greedy policy of a table that holds `kForbidden` where it must; if empty, the random.
Evaluation evaluate(const Model& model, std::span<const double> q, double gamma,
                    std::uint64_t max_steps, const Effort& effort = {});

}  // namespace qtab
