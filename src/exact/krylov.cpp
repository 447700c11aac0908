#include "exact/krylov.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "exact/numbers.h"

namespace qtab::exact {
namespace {

// Several sums at once, in a fixed order, so that it is fast and has the same bits everywhere.
double dot(std::span<const double> a, std::span<const double> b) {
  std::array<double, 8> sums{};
  std::size_t i = 0;
  for (; i + sums.size() <= a.size(); i += sums.size()) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += a[i + k] * b[i + k];
  }
  double sum = 0;
  for (; i < a.size(); ++i) sum += a[i] * b[i];
  for (const double part : sums) sum += part;
  return sum;
}

void add_to(std::span<double> sum, double factor, std::span<const double> terms) {
  add_scaled(sum.data(), factor, terms.data(), sum.size());
}

}  // namespace

void Krylov::follow(const Model& model, std::span<const Action> policy, double gamma) {
  lower_.clear();
  upper_.clear();
  inverse_diagonal_.resize(model.states());
  for (State state = 0; state < model.states(); ++state) {
    const auto outcomes = model.outcomes(state, policy[state]);
    double stays = 0;
    for (const Outcome outcome : outcomes) {
      if (outcome.next == state) stays += model.effect(outcome).probability;
    }
    inverse_diagonal_[state] = 1 / (1 - gamma * stays);
    for (const Outcome outcome : outcomes) {
      if (outcome.next == state) continue;
      const double weight = gamma * inverse_diagonal_[state] * model.effect(outcome).probability;
      (outcome.next < state ? lower_ : upper_).add_edge(outcome.next, weight);
    }
    lower_.close_node();
    upper_.close_node();
  }
}

void Krylov::sweep_up(std::span<double> x) const {
  for (Node i = 0; i < x.size(); ++i) x[i] += lower_.expected(i, x);
}

void Krylov::sweep_down(std::span<double> x) const {
  for (Node i = x.size(); i-- > 0;) x[i] += upper_.expected(i, x);
}

void Krylov::multiply(std::span<const double> x, std::span<double> product) {
  for (Node i = x.size(); i-- > 0;) product[i] = x[i] + upper_.expected(i, product);
  for (Node i = 0; i < x.size(); ++i) {
    scratch_[i] = (x[i] - product[i]) + lower_.expected(i, scratch_);
    product[i] += scratch_[i];
  }
}

void Krylov::solve(std::span<double> source, double tolerance, Meter& meter) {
  constexpr int kMostIterations = 200;
  const std::size_t size = source.size();
  residual_.assign(source.begin(), source.end());
  for (std::size_t i = 0; i < size; ++i) residual_[i] *= inverse_diagonal_[i];
  sweep_up(residual_);
  shadow_ = direction_ = residual_;
  for (auto* vector : {&image_, &second_image_, &scratch_}) vector->resize(size);
  const std::span<double> x = source;
  std::fill(x.begin(), x.end(), 0.0);
  double overlap = dot(shadow_, residual_);
  const double enough = tolerance * tolerance * overlap;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    meter.spend(static_cast<double>(2 * (lower_.next.size() + upper_.next.size() + size)));
    multiply(direction_, image_);
    const double step = overlap / dot(shadow_, image_);
    if (!std::isfinite(step)) break;
    add_to(x, step, direction_);
    add_to(residual_, -step, image_);
    if (dot(residual_, residual_) <= enough) break;
    multiply(residual_, second_image_);
    const double second_step = dot(second_image_, residual_) / dot(second_image_, second_image_);
    if (!std::isfinite(second_step)) break;
    add_to(x, second_step, residual_);
    add_to(residual_, -second_step, second_image_);
    if (dot(residual_, residual_) <= enough) break;
    const double next_overlap = dot(shadow_, residual_);
    const double kept = next_overlap / overlap * (step / second_step);
    for (std::size_t i = 0; i < size; ++i) {
      direction_[i] = residual_[i] + kept * (direction_[i] - second_step * image_[i]);
    }
    overlap = next_overlap;
  }
  sweep_down(x);
}

}  // namespace qtab::exact
