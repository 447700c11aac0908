#pragma once

#include <vector>

#include "exact/chain.h"

namespace qtab::exact {

/// A model in the form that is quickest to read: a node for each pair or, under a policy, for each
/// state. In a state that allows no action, the first choice just ends.
struct Choices : Graph {
  std::vector<double> reward;  ///< `kForbidden` where the action is not allowed.
  std::size_t per_state;
  bool has_idle_states = false;

  Choices(const Model& model, const AnyPolicy* policy, Meter& meter);
};

}  // namespace qtab::exact
