#pragma once

#include "backends/backend.h"
#include "qtab/run/figures.h"

namespace qtab {

/// A world's exact values at one discount, laid out for measuring many runs against them.
class ExactTables {
 public:
  ExactTables(const Model& model, double gamma, const Effort& effort);

  /// V*(s) - Q*(s, a) for each pair, and one number more. Null unless those are finite.
  const double* regrets() const { return regrets_.empty() ? nullptr : regrets_.data(); }

  /// Fills in the errors of a learned table, and its greedy policy.
  void measure(Backend::Rows learned, Errors& errors, std::span<Action> policy) const;

 private:
  /// For rows of that many actions, all allowed; 0 is for any rows.
  template <std::size_t kActions>
  void measure_rows(Backend::Rows learned, Errors& errors, std::span<Action> policy) const;

  const Model& model_;
  std::vector<double> q_;  ///< Empty unless all that matter are finite.
  std::vector<double> values_;
  std::vector<double> regrets_;
  std::vector<State> reachable_;
  std::size_t reachable_pairs_ = 0;
  bool masked_ = false;
};

}  // namespace qtab
