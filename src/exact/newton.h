#pragma once

#include <vector>

#include "exact/chain.h"

namespace qtab::exact {

struct NewtonAnswer {
  std::vector<double> values;  ///< Empty where the world does not suit the method, or it failed.
  double gain = 0;
  /// Unless a policy was given, a greedy one and, for γ < 1, each action's value.
  std::vector<Action> policy = {};
  std::vector<double> q = {};
};

/// Policy iteration as an inexact Newton method, for large stochastic worlds: the values of a
/// policy or, if that is null, the optimal ones. Only values whose Bellman residuals are small come
/// back. At γ = 1 they are the bias, in a world that never ends and has one gain.
NewtonAnswer newton_values(const Model& model, const AnyPolicy* policy, double gamma, Meter& meter);

}  // namespace qtab::exact
