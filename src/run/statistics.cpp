#include "qtab/run/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace qtab {
namespace {

constexpr double kNormalQuantile = 1.959963984540054;

/// The chance that Student's variable is within ±t, as a finite sum.
double student_coverage(double t, std::uint64_t degrees) {
  const double angle = std::atan(t / std::sqrt(static_cast<double>(degrees)));
  const double cosine = std::cos(angle);
  const bool odd = degrees % 2 == 1;
  double term = odd ? cosine : 1;
  double sum = 0;
  for (std::uint64_t power = odd ? 1 : 0; power + 2 <= degrees; power += 2) {
    sum += term;
    term *= cosine * cosine * (power + 1.0) / (power + 2.0);
  }
  sum *= std::sin(angle);
  return odd ? (angle + sum) * 2 / std::numbers::pi : sum;
}

double student_by_bisection(std::uint64_t degrees) {
  double low = kNormalQuantile;
  double high = 13;
  for (int i = 0; i < 50; ++i) {
    const double middle = (low + high) / 2;
    (student_coverage(middle, degrees) < 0.95 ? low : high) = middle;
  }
  return high;
}

}  // namespace

double student_quantile(std::uint64_t degrees) {
  if (degrees < 200) {
    thread_local std::pair<std::uint64_t, double> last{0, kUnknown};
    if (last.first != degrees) last = {degrees, student_by_bisection(degrees)};
    return last.second;
  }
  // Fisher's expansion, good to 1e-8 from here on.
  const double z = kNormalQuantile;
  const double s = z * z;
  const auto n = static_cast<double>(degrees);
  return z *
         (1 + ((s + 1) / 4 +
               (((5 * s + 16) * s + 3) / 96 + (((3 * s + 19) * s + 17) * s - 15) / 384 / n) / n) /
                  n);
}

void Sample::add(double value) {
  if (!std::isfinite(value)) {
    ++null_runs_;
    return;
  }
  const double surprise = value - mean_;
  const auto count = static_cast<double>(++count_);
  const double shift = surprise / count;
  mean_ += shift;
  const double square = surprise * (value - mean_);
  cubes_ += square * shift * (count - 2) - 3 * shift * spread_;
  spread_ += square;
}

Estimate Sample::estimate(double least, double most) const {
  if (null_runs_ > 0 || count_ == 0) return {.null_runs = null_runs_};
  if (count_ == 1) return {.mean = mean_};
  const auto count = static_cast<double>(count_);
  const double deviation = std::sqrt(spread_ / (count - 1));
  const double point = student_quantile(count_ - 1) / std::sqrt(count);
  const double skew = cubes_ / count / deviation / deviation / deviation;
  // Hall's transformation turned round, in a form that keeps its digits when the skew is near 0.
  const auto hall = [&](double normal) {
    const double shifted = normal - skew / (6 * count);
    const double root = std::cbrt(1 + skew * shifted);
    return 3 * shifted / (root * root + root + 1);
  };
  const double below = deviation * std::fmax(point, hall(point));
  const double above = deviation * std::fmax(point, -hall(-point));
  const double mean = std::clamp(mean_, least, most);
  return {mean, std::max(mean - below, least), std::min(mean + above, most)};
}

bool Sample::differs_from(const Sample& other, double tests) const {
  if (null_runs_ + other.null_runs_ > 0) return (null_runs_ > 0) != (other.null_runs_ > 0);
  if (count_ < 2 || other.count_ < 2) return false;
  const double difference = std::abs(mean_ - other.mean_);
  if (difference <= 1e-9 * std::abs(mean_)) return false;
  const double both = squared_error() + other.squared_error();
  if (both == 0) return true;
  const double share = squared_error() / both;
  const double degrees =
      1 / (share * share / (count_ - 1.0) + (1 - share) * (1 - share) / (other.count_ - 1.0));
  constexpr double kNearlyNormal = 2000;
  const auto whole = static_cast<std::uint64_t>(std::clamp(degrees, 1.0, kNearlyNormal));
  return 1 - student_coverage(difference / std::sqrt(both), whole) < 0.05 / tests;
}

Estimate share_estimate(std::uint64_t hits, std::uint64_t count) {
  if (count == 0) return {};
  const auto n = static_cast<double>(count);
  const double share = hits / n;
  const double pull = kNormalQuantile * kNormalQuantile / n;
  const double centre = (share + pull / 2) / (1 + pull);
  const double margin = std::sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull);
  return {share, hits == 0 ? 0 : centre - margin, hits == count ? 1 : centre + margin};
}

double quantile(const std::vector<double>& sorted, double share) {
  if (sorted.empty()) return kUnknown;
  const auto rank = static_cast<std::size_t>(std::ceil(share * sorted.size()));
  return sorted[std::max<std::size_t>(rank, 1) - 1];
}

}  // namespace qtab
