#include "exact/episode.h"

#include <cstring>

namespace qtab::exact {

void Episode::prepare(Meter& meter) {
  constexpr std::uint32_t kMostPaddedEdges = 3;
  constexpr Node kMostPaddedNodes = 1 << 16;
  meter_ = &meter;
  nodes = chain_.size();
  size = kFigures * nodes;
  step_work = static_cast<double>(nodes + chain_.next.size());
  rewards_.resize(size);
  RewardRange range;
  width_ = 2;
  for (Node node = 0; node < nodes; ++node) {
    rewards_[kFigures * node + kReturn] = chain_.reward[node];
    rewards_[kFigures * node + kSuccess] = chain_.goal[node];
    range.include(chain_.reward[node]);
    width_ = std::max<std::uint32_t>(width_, chain_.successors(node).size());
  }
  // Success shares this allowance, so it must not outgrow a probability.
  cancelling = std::min(range.cancelling(), 1.0);
  if (width_ > kMostPaddedEdges || nodes > kMostPaddedNodes) width_ = 0;
  padded_next_.assign(width_ * nodes, 0);
  padded_weight_.assign(width_ * nodes, 0);
  for (Node node = 0; width_ > 0 && node < nodes; ++node) {
    const auto first = chain_.offsets[node];
    for (std::uint32_t i = 0; first + i < chain_.offsets[node + 1]; ++i) {
      padded_next_[width_ * node + i] = chain_.next[first + i];
      padded_weight_[width_ * node + i] = chain_.weight[first + i];
    }
  }
}

template <std::uint32_t kWidth>
void Episode::step_with_width(const double* __restrict before, double* __restrict after) const {
  const Node* next = kWidth > 0 ? padded_next_.data() : chain_.next.data();
  const double* weight = kWidth > 0 ? padded_weight_.data() : chain_.weight.data();
  for (std::size_t node = 0; node < nodes; ++node) {
    const std::size_t edges = kWidth > 0 ? kWidth : chain_.successors(node).size();
    Pair sum = load_pair(&rewards_[kFigures * node]);
#pragma GCC unroll 3
    for (std::size_t i = 0; i < edges; ++i)
      sum += weight[i] * load_pair(before + kFigures * next[i]);
    std::memcpy(after + kFigures * node, &sum, sizeof sum);
    next += edges;
    weight += edges;
  }
}

void Episode::step(const double* before, double* after) {
  if (width_ == 2) return step_with_width<2>(before, after);
  if (width_ == 3) return step_with_width<3>(before, after);
  step_with_width<0>(before, after);
}

std::uint64_t Episode::leap(std::vector<double>& values, std::uint64_t steps) {
  powers_.reset(chain_, rewards_);
  for (std::uint64_t bits = steps; bits > 0; bits /= 2) {
    if (bits % 2 == 1) powers_.apply(values);
    if (bits > 1) powers_.square(*meter_);
  }
  return steps;
}

}  // namespace qtab::exact
