#pragma once

#include <span>
#include <vector>

#include "exact/meter.h"

namespace qtab::exact {

/// One more step to go: a monotone, convex map from values to values, such as a Bellman backup.
class Recurrence {
 public:
  virtual ~Recurrence() = default;

  virtual void step(const double* before, double* after) = 0;
  /// Takes up to `steps` steps at once, by powers of a dense matrix, and says how many it took.
  virtual std::uint64_t leap(std::vector<double>& values, std::uint64_t steps) = 0;

  bool linear = false;    ///< Whether there are no choices, so that a leap can miss none.
  std::size_t size = 0;   ///< The number of values.
  std::size_t nodes = 0;  ///< The order of the matrix.
  double step_work = 0;   ///< What one step spends.
  double cancelling = 0;  ///< See `RewardRange::cancelling`.
};

/// Backward induction from zero values that skips the steps whose outcome is foregone.
class Horizon {
 public:
  /// The values last until the next call.
  std::span<const double> run(Recurrence& recurrence, std::uint64_t steps, Meter& meter);

 private:
  void advance(std::vector<double>& values, std::vector<double>& before);
  bool within(double difference, double tolerance, double value) const;
  bool settled() const;
  bool repeats() const;
  bool extrapolate(std::uint64_t period);
  bool should_leap(std::uint64_t span) const;
  bool stays_on_line(std::uint64_t periods, std::uint64_t period, double slack = 0);

  Recurrence* recurrence_ = nullptr;
  Meter* meter_ = nullptr;
  std::uint64_t left_ = 0;
  std::vector<double> values_;
  std::vector<double> before_;
  std::vector<double> mark_;         // the values at the last checkpoint
  std::vector<double> mark_change_;  // their last change
  std::vector<double> slope_;
  std::vector<double> trial_;
  std::vector<double> trial_before_;
};

}  // namespace qtab::exact
