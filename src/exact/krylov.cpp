#include "exact/krylov.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "exact/numbers.h"

namespace qtab::exact {
namespace {

// Several sums at once, in a fixed order, so that it is fast and has the same bits everywhere.
template <bool kProducts>
double sum_of(std::span<const double> a, std::span<const double> b) {
  std::array<Pair, 4> sums{};
  std::size_t i = 0;
  for (; i + 2 * sums.size() <= a.size(); i += 2 * sums.size()) {
    for (std::size_t k = 0; k < sums.size(); ++k) {
      const Pair terms = load_pair(&a[i + 2 * k]);
      sums[k] += kProducts ? terms * load_pair(&b[i + 2 * k]) : terms;
    }
  }
  double sum = 0;
  for (; i < a.size(); ++i) sum += kProducts ? a[i] * b[i] : a[i];
  for (const Pair part : sums) sum += part[0] + part[1];
  return sum;
}

double dot(std::span<const double> a, std::span<const double> b) { return sum_of<true>(a, b); }

double mean_of(std::span<const double> x) {
  return sum_of<false>(x, {}) / static_cast<double>(x.size());
}

void add_to(std::span<double> sum, double factor, std::span<const double> terms) {
  add_scaled(sum.data(), factor, terms.data(), sum.size());
}

template <class Edge>
double plus_row(double sum, std::span<Edge> row, const double* values) {
  for (const Edge edge : row) sum += edge.weight * values[edge.to];
  return sum;
}

}  // namespace

void Krylov::follow(double gamma) {
  gamma_ = gamma;
  diagonal_.resize(rows_.size());
  preconditioned_ ? split_rows() : copy_rows();
}

void Krylov::copy_rows() {
  lower_.offsets.resize(rows_.size() + 1);
  for (Node node = 0; node < rows_.size(); ++node) {
    lower_.offsets[node + 1] = lower_.offsets[node] + graph_.successors(rows_[node]).size();
  }
  lower_.edges.resize(lower_.offsets.back());
  for (Node node = 0; node < rows_.size(); ++node) {
    graph_.prefetch(rows_, node);
    auto from = graph_.offsets[rows_[node]];
    double rounding = 0;  // It goes to the diagonal, so that it does not act as a leak.
    for (Edge& edge : lower_.row(node)) {
      const double weight = gamma_ * graph_.weight[from];
      edge.to = graph_.next[from++];
      edge.weight = static_cast<float>(weight);
      rounding += edge.weight - weight;
    }
    diagonal_[node] = 1 + rounding;
  }
}

void Krylov::split_rows() {
  std::size_t edges = 0;
  for (const Node row : rows_) edges += graph_.successors(row).size();
  for (Rows* side : {&lower_, &upper_}) {
    side->offsets.resize(rows_.size() + 1);
    side->adjacent.resize(rows_.size());
    side->edges.resize(std::max(side->edges.size(), edges + 1));
  }
  inverse_pivot_.resize(rows_.size());
  for (Node node = 0; node < rows_.size(); ++node) {
    graph_.prefetch(rows_, node);
    double goes_on = 0;
    float before = 0;
    float after = 0;
    std::uint32_t below = lower_.offsets[node];
    std::uint32_t above = upper_.offsets[node];
    for (auto edge = graph_.offsets[rows_[node]]; edge < graph_.offsets[rows_[node] + 1]; ++edge) {
      const Node to = graph_.next[edge];
      const auto weight = static_cast<float>(gamma_ * graph_.weight[edge]);
      goes_on += graph_.weight[edge];
      // Written to both sides and kept on one, since the processor cannot guess which.
      lower_.edges[below] = upper_.edges[above] = {to, weight};
      below += to + 1 < node ? 1 : 0;
      above += to > node + 1 ? 1 : 0;
      if (to + 1 == node) before += weight;
      if (to == node + 1) after += weight;
    }
    lower_.offsets[node + 1] = below;
    upper_.offsets[node + 1] = above;
    lower_.adjacent[node] = before;
    upper_.adjacent[node] = after;
    close_row(node, std::max(1 - gamma_ * goes_on, 0.0));
  }
}

void Krylov::close_row(Node node, double leak) {
  constexpr double kLeastLeak = 1e-4;  // Keeps a closed set's last pivot away from 0.
  constexpr std::size_t kLongestSearch = 4;
  // What comes straight back is a self-loop, which makes a plain queue's factors exact.
  double pivot = std::max(leak, kLeastLeak) + upper_.adjacent[node];
  if (lower_.adjacent[node] > 0) pivot += lower_.adjacent[node] * (1.0 - upper_.adjacent[node - 1]);
  for (const Edge edge : upper_.row(node)) pivot += edge.weight;
  for (const Edge edge : lower_.row(node)) {
    double returns = 0;
    if (const auto beyond = upper_.row(edge.to); beyond.size() <= kLongestSearch) {
      for (const Edge back : beyond) returns += back.to == node ? back.weight : 0;
    }
    pivot += edge.weight * (1 - returns);
  }
  const double inverse = inverse_pivot_[node] = 1 / pivot;
  // From the rounded weights, so that rounding does not act as a leak.
  double diagonal = leak * inverse;
  const auto divide = [&](float& weight) { diagonal += weight = float(weight * inverse); };
  for (Rows* side : {&lower_, &upper_}) {
    divide(side->adjacent[node]);
    for (Edge& edge : side->row(node)) divide(edge.weight);
  }
  diagonal_[node] = diagonal;
}

double Krylov::sweep_down(std::span<const double> x, std::span<double> result) {
  double total = 0;
  double last = 0;
  for (Node i = x.size(); i-- > 0;) {
    last = plus_row(x[i], upper_.row(i), result.data()) + upper_.adjacent[i] * last;
    total += result[i] = last;
  }
  return total;
}

void Krylov::sweep_up(auto source, std::span<double> result, auto done) {
  double last = 0;
  for (Node i = 0; i < result.size(); ++i) {
    last = plus_row(source(i), lower_.row(i), result.data()) + lower_.adjacent[i] * last;
    done(i, result[i] = last);
  }
}

void Krylov::multiply(std::span<const double> x, std::span<double> product, Meter& meter) {
  meter.spend(static_cast<double>(lower_.offsets.back() +
                                  (preconditioned_ ? upper_.offsets.back() : 0) + 2 * x.size()));
  if (!preconditioned_) {
    const double mean = less_mean_ ? mean_of(x) : 0;
    for (Node i = 0; i < x.size(); ++i) {
      product[i] = diagonal_[i] * x[i] - plus_row(-mean, lower_.row(i), x.data());
    }
    return;
  }
  const double mean = sweep_down(x, product) / static_cast<double>(x.size());
  const auto source = [&](Node i) {
    const double rest = x[i] + (diagonal_[i] - 2) * product[i];
    return less_mean_ ? rest + inverse_pivot_[i] * mean : rest;
  };
  sweep_up(source, scratch_, [&](Node i, double value) { product[i] += value; });
}

bool Krylov::iterate(std::span<double> x, double tolerance, Meter& meter) {
  constexpr int kMostIterations = 200;
  shadow_ = direction_ = residual_;
  std::fill(x.begin(), x.end(), 0.0);
  double overlap = dot(shadow_, residual_);
  const double enough = tolerance * tolerance * overlap;
  // At this pace or better, the preconditioner would cost more than it saves.
  double pace = 4 * overlap;
  for (int iteration = 0; iteration < kMostIterations && overlap != 0; ++iteration) {
    multiply(direction_, image_, meter);
    const double step = overlap / dot(shadow_, image_);
    if (!std::isfinite(step)) break;
    add_to(x, step, direction_);
    add_to(residual_, -step, image_);
    if (dot(residual_, residual_) <= enough) return true;
    multiply(residual_, second_image_, meter);
    const double second_step = dot(second_image_, residual_) / dot(second_image_, second_image_);
    if (!std::isfinite(second_step)) break;
    add_to(x, second_step, residual_);
    add_to(residual_, -second_step, second_image_);
    const double left = dot(residual_, residual_);
    if (left <= enough) return true;
    if (!preconditioned_ && left > (pace *= 0.3)) break;
    const double next_overlap = dot(shadow_, residual_);
    const double kept = next_overlap / overlap * (step / second_step);
    for (std::size_t i = 0; i < x.size(); ++i) {
      direction_[i] = residual_[i] + kept * (direction_[i] - second_step * image_[i]);
    }
    overlap = next_overlap;
  }
  return false;
}

double Krylov::solve(std::span<double> source, double tolerance, bool for_gain, Meter& meter) {
  for (auto* vector : {&residual_, &image_, &second_image_}) vector->resize(source.size());
  const double shared = never_ends_ && (for_gain || !preconditioned_) ? mean_of(source) : 0;
  for (double& number : source) number -= shared;
  if (!preconditioned_) {
    scratch_.assign(source.begin(), source.end());
    residual_ = scratch_;
    less_mean_ = never_ends_;
    if (iterate(source, tolerance, meter)) return shared + (less_mean_ ? mean_of(source) : 0);
    std::copy(scratch_.begin(), scratch_.end(), source.begin());
    preconditioned_ = true;
    split_rows();
  }
  less_mean_ = for_gain;
  sweep_up([&](Node i) { return source[i] * inverse_pivot_[i]; }, residual_, [](Node, double) {});
  iterate(source, tolerance, meter);
  sweep_down(source, source);
  return shared + (less_mean_ ? mean_of(source) : 0);
}

}  // namespace qtab::exact
