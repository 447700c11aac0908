#pragma once

#include "exact/components.h"
#include "exact/linear.h"

namespace qtab::exact {

/// Undiscounted, the first t steps from a node earn gain × t + bias, on average over large t.
struct LongRun {
  std::vector<double> gain;
  std::vector<double> bias;

  /// The total reward from the start distribution, given `node_of(index of a start, its state)`.
  double start_value(const Model& model, auto node_of) const {
    Balance mean_gain;
    const double mean_bias = from_starts(model, [&](std::size_t start, State state) {
      mean_gain.add(model.starts()[start].probability * gain[node_of(start, state)]);
      return bias[node_of(start, state)];
    });
    return total_reward(mean_gain.net(), mean_bias);
  }
};

/// Sums rewards along a chain with no step limit, one component at a time.
class ChainSolver {
 public:
  explicit ChainSolver(const Chain& chain) : chain_(chain) {}

  /// Call whenever the chain has changed. Later calls spend from this meter.
  void prepare(Meter& meter);
  /// For γ < 1.
  void discounted(double gamma, std::vector<double>& values);
  void undiscounted(std::span<const double> reward, LongRun& run);
  /// Makes the bias `kUnknown` wherever the running total swings for ever instead of settling.
  void mark_oscillation(LongRun& run);

 private:
  template <class Reward>
  void solve_component(std::uint32_t component, double gamma, Node pinned, Reward reward,
                       std::span<double> values);
  void solve_equations();
  void solve_closed(std::uint32_t component, std::span<const double> reward, LongRun& run);
  Node busiest_node(std::uint32_t component);
  template <class Reward>
  double per_lap(std::uint32_t component, Node pinned, Reward reward);
  bool oscillates(std::uint32_t component);

  const Chain& chain_;
  Meter* meter_ = nullptr;
  Components components_;
  Equations equations_;
  Elimination elimination_;
  Relaxation relaxation_;
  std::vector<double> solution_;
  std::vector<double> scratch_;
  std::vector<double> gross_gain_;
  std::vector<std::uint32_t> depth_;
};

}  // namespace qtab::exact
