#pragma once

#include <cstdint>
#include <vector>

#include "qtab/exact/effort.h"

namespace qtab {

/// A mean over runs with its 95% interval. One run has no interval.
struct Estimate {
  double mean = kUnknown;
  double low = kUnknown;
  double high = kUnknown;
  std::uint64_t null_runs = 0;  ///< Runs with no finite figure. If there are any, nor is this.
};

/// With fewer runs than this, a 95% interval of a skewed figure covers much less.
inline constexpr std::uint64_t kFewestForIntervals = 30;

/// A running mean, variance and skew, by Welford's method.
class Sample {
 public:
  void add(double value);

  std::uint64_t count() const { return count_; }
  /// Student's interval, widened on either side to Hall's (1992), which allows for skew, and cut
  /// to the range that the figure can take.
  Estimate estimate(double least = -std::numeric_limits<double>::infinity(),
                    double most = std::numeric_limits<double>::infinity()) const;
  /// Whether Welch's test tells the two means apart, at the 5% level shared among this many tests.
  bool differs_from(const Sample& other, double tests = 1) const;

 private:
  double squared_error() const { return spread_ / (count_ - 1.0) / count_; }

  std::uint64_t count_ = 0;
  std::uint64_t null_runs_ = 0;
  double mean_ = 0;
  double spread_ = 0;  ///< The sums of the squares and the cubes of the distances from the mean.
  double cubes_ = 0;
};

/// The 97.5% point of Student's distribution.
double student_quantile(std::uint64_t degrees);

/// A share with Wilson's interval, which stays honest at none and at all.
Estimate share_estimate(std::uint64_t hits, std::uint64_t count);

/// The least value that this share of the sorted values do not exceed.
double quantile(const std::vector<double>& sorted, double share);

}  // namespace qtab
