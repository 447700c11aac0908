#pragma once

#include <span>
#include <vector>

#include "exact/chain.h"

namespace qtab::exact {

/// Solves x = source + γ P x roughly, for a chain's P, by van der Vorst's BiCGSTAB. Once that has
/// been slow, it takes an incomplete LU preconditioner that changes only the diagonal. In
/// Eisenstat's form, that costs little more than a product with P.
class Krylov {
 public:
  /// `rows` says which of the graph's nodes each state stands for. It may change between solves.
  Krylov(const Graph& graph, std::span<const Node> rows, bool never_ends)
      : graph_(graph), rows_(rows), never_ends_(never_ends) {}

  /// Call whenever the rows have changed.
  void follow(double gamma);

  /// Turns the source into x, with a residual `tolerance` times as large if it gets that far.
  /// In a chain that never ends, it may leave out and return a part of the source that all states
  /// share. With `for_gain` it always does, which lets γ be 1: that part is then the gain.
  double solve(std::span<double> source, double tolerance, bool for_gain, Meter& meter);

 private:
  /// Rough solves need few digits, and narrow edges are faster to read.
  struct Edge {
    Node to;
    float weight;
  };
  struct Rows {
    std::vector<std::uint32_t> offsets;
    std::vector<Edge> edges;
    /// The weight of the node that a sweep has just done, whose value is still in a register.
    std::vector<float> adjacent;

    std::span<Edge> row(Node node) {
      return {edges.data() + offsets[node], edges.data() + offsets[node + 1]};
    }
  };

  void copy_rows();
  void split_rows();
  void close_row(Node node, double leak);
  /// Returns the sum of the result.
  double sweep_down(std::span<const double> x, std::span<double> result);
  template <class Source, class Done>
  void sweep_up(Source source, std::span<double> result, Done done);
  void multiply(std::span<const double> x, std::span<double> product, Meter& meter);
  /// Says whether it got within the tolerance.
  bool iterate(std::span<double> x, double tolerance, Meter& meter);

  const Graph& graph_;
  std::span<const Node> rows_;
  bool never_ends_;
  double gamma_ = 0;
  bool preconditioned_ = false;
  bool less_mean_ = false;  // Whether x's mean is taken from every source.
  // The edges to lower-numbered and to higher-numbered states, divided by the row's pivot. Without
  // the preconditioner, the first has them all.
  Rows lower_;
  Rows upper_;
  std::vector<double> inverse_pivot_;
  std::vector<double> diagonal_;
  std::vector<double> residual_, shadow_, direction_, image_, second_image_, scratch_;
};

}  // namespace qtab::exact
