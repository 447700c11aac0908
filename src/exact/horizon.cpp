#include "exact/horizon.h"

#include "exact/powers.h"

namespace qtab::exact {

void Horizon::advance(std::vector<double>& values, std::vector<double>& before) {
  meter_->spend(recurrence_->step_work);
  values.swap(before);
  recurrence_->step(before.data(), values.data());
}

bool Horizon::within(double difference, double tolerance, double value) const {
  return std::abs(difference) <=
         tolerance * (std::abs(value) + recurrence_->cancelling) + kNegligible;
}

// No later change exceeds the largest present one, so the steps left add at most 1e-10.
// Changes that are down to rounding would add nothing in floating point either.
bool Horizon::settled() const {
  const double tolerance = 1e-10 / static_cast<double>(left_ + 1);
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const double change = std::abs(values_[i] - before_[i]);
    // A value near 0 is held to the small rewards, however large those are that could cancel.
    const double size = std::abs(values_[i]) + std::min(recurrence_->cancelling, 1.0);
    if (change > tolerance * size && !within(change, 2 * kEpsilon, values_[i])) return false;
  }
  return true;
}

bool Horizon::repeats() const {
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (!within(values_[i] - before_[i] - mark_change_[i], 8 * kEpsilon, values_[i])) return false;
  }
  return true;
}

// The recurrence is convex, so values that follow a line at both its ends follow it in between.
bool Horizon::stays_on_line(std::uint64_t periods, std::uint64_t period, double slack) {
  const auto on_line = [&](std::size_t i, std::uint64_t count) {
    return values_[i] + static_cast<double>(count) * slope_[i];
  };
  for (std::size_t i = 0; i < values_.size(); ++i) trial_[i] = on_line(i, periods - 1);
  for (std::uint64_t step = 0; step < period; ++step) advance(trial_, trial_before_);
  const double tolerance = slack + 8 * kEpsilon * static_cast<double>(period);
  for (std::size_t i = 0; i < values_.size(); ++i) {
    if (!within(trial_[i] - on_line(i, periods), tolerance, trial_[i])) return false;
  }
  return true;
}

// Skips as many periods as repeat the last one's change. Says whether that was worth its cost.
bool Horizon::extrapolate(std::uint64_t period) {
  constexpr std::uint64_t kWorthSearching = 64;
  for (auto* buffer : {&slope_, &trial_, &trial_before_}) buffer->resize(values_.size());
  for (std::size_t i = 0; i < values_.size(); ++i) {
    const double change = values_[i] - mark_[i];
    const bool is_noise = within(change, 2 * kEpsilon * static_cast<double>(period), values_[i]);
    slope_[i] = is_noise ? 0 : change;
  }
  std::uint64_t periods = left_ / period;
  // At the far end, rounding can hide an error as large as the slope itself.
  if (periods < 2 || !stays_on_line(2, period)) return false;
  if (!stays_on_line(periods, period)) {
    // A near miss is a slope that needs more steps, not a line that bends.
    if (stays_on_line(periods, period, 1e-9)) return false;
    std::uint64_t too_many = periods;
    periods = kWorthSearching;
    if (too_many <= periods || !stays_on_line(periods, period)) return false;
    while (too_many - periods > 1) {
      const std::uint64_t middle = periods + (too_many - periods) / 2;
      (stays_on_line(middle, period) ? periods : too_many) = middle;
    }
  }
  add_scaled(values_.data(), static_cast<double>(periods), slope_.data(), values_.size());
  left_ -= periods * period;
  return true;
}

// Over very many steps a matrix's rounding adds up, so a straight line gets its chance first.
bool Horizon::should_leap(std::uint64_t span) const {
  constexpr std::uint64_t kVeryMany = 100'000;
  constexpr std::uint64_t kFairChance = 2048;
  if (left_ > kVeryMany ? span < kFairChance : !recurrence_->linear) return false;
  return Powers::work(recurrence_->nodes, left_) <
         recurrence_->step_work * static_cast<double>(std::min(span, left_));
}

std::span<const double> Horizon::run(Recurrence& recurrence, std::uint64_t steps, Meter& meter) {
  constexpr std::uint64_t kFirstSpan = 16;
  recurrence_ = &recurrence;
  meter_ = &meter;
  left_ = steps;
  values_.assign(recurrence.size, 0);
  before_.assign(recurrence.size, 0);
  mark_change_.resize(recurrence.size);
  // As in Brent's search for a cycle, spans double, and each is compared with its beginning.
  for (std::uint64_t span = kFirstSpan; left_ > 0; span *= 2) {
    while (should_leap(span)) {
      const std::uint64_t taken = recurrence.leap(values_, left_);
      left_ -= taken;
      if (taken < span) break;
    }
    if (left_ == 0) break;
    advance(values_, before_);
    --left_;
    mark_ = values_;
    for (std::size_t i = 0; i < values_.size(); ++i) mark_change_[i] = values_[i] - before_[i];
    bool may_skip = left_ > 2 * span;
    for (std::uint64_t step = 1; step <= span && left_ > 0; ++step) {
      advance(values_, before_);
      --left_;
      if (step % 8 == 0 && settled()) return values_;
      // A slope measured over many steps carries little of the values' rounding.
      if (!may_skip || 2 * step < span || !repeats()) continue;
      may_skip = false;
      if (extrapolate(step)) {
        span = kFirstSpan;
        break;
      }
    }
  }
  return values_;
}

}  // namespace qtab::exact
