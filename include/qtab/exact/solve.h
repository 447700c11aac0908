#pragma once

#include <vector>

#include "qtab/exact/effort.h"
#include "qtab/model/model.h"

namespace qtab {

struct Solution {
  /// [state][action], `kForbidden` where not allowed. Empty if the effort ran out.
  std::vector<double> q;
  /// Attains the optimum: the lowest-numbered best action, and at γ = 1 one that ends the episode.
  std::vector<Action> policy;
  /// The expected discounted return from the start, with no step limit.
  double value = kUnknown;
};

Solution solve_exactly(const Model& model, double gamma, const Effort& effort = {});

/// Each state's value; 0 where it allows no action.
std::vector<double> optimal_values(const Solution& solution);

/// For each pair, whether its action is a best one there, to within rounding.
std::vector<bool> best_actions(const Model& model, const Solution& solution, double gamma);

/// Of the `best` actions, those with the greatest chance of a goal, then those that end the episode
/// soonest, and then the lowest-numbered. In a large world, unless `effort` is unlimited, any that
/// heads for a goal or an end.
std::vector<Action> preferred_policy(const Model& model, const Solution& solution,
                                     const std::vector<bool>& best, double gamma,
                                     const Effort& effort);

/// The most undiscounted return that any policy can expect within the step limit.
double best_return(const Model& model, std::uint64_t max_steps, const Effort& effort = {});

/// The best chance that any policy has of reaching a goal within the step limit.
double best_success(const Model& model, std::uint64_t max_steps, const Effort& effort = {});

}  // namespace qtab
