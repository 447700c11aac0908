#pragma once

#include "exact/chain.h"

namespace qtab::exact {

/// Solves x = source + γ P x roughly, for a policy in a world that never ends. It is van der
/// Vorst's BiCGSTAB, preconditioned by symmetric Gauss-Seidel in Eisenstat's form, which costs no
/// more than a product with P.
class Krylov {
 public:
  void follow(const Model& model, std::span<const Action> policy, double gamma);
  /// Turns the source into x, with a residual `tolerance` times as large if it gets that far.
  void solve(std::span<double> source, double tolerance, Meter& meter);

 private:
  void sweep_up(std::span<double> x) const;
  void sweep_down(std::span<double> x) const;
  void multiply(std::span<const double> x, std::span<double> product);

  Graph lower_;  // Edges to lower-numbered states. Both are divided by the diagonal.
  Graph upper_;
  std::vector<double> inverse_diagonal_;
  std::vector<double> residual_, shadow_, direction_, image_, second_image_, scratch_;
};

}  // namespace qtab::exact
