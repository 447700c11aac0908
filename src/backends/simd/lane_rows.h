#pragma once

// Rows of the lanes' tables, and the slower ways of choosing from them.

#include "backends/simd/kernel.h"
#include "qtab/learn/detail/progress.h"
#include "qtab/learn/policy.h"

namespace qtab::HWY_NAMESPACE {

using Runs = LaneRun<Lanes>;

/// A row of each lane's table. A width of 0 is any width, kept in the block's scratch.
template <std::size_t kWidth>
struct Row {
  Real values[kWidth];

  QTAB_INLINE void place(const LaneBlock& /*block*/, std::size_t /*number*/,
                         std::size_t /*rows*/ = 1) {}
  QTAB_INLINE static constexpr std::size_t size() { return kWidth; }
  QTAB_INLINE Real operator[](std::size_t a) const { return values[a]; }
};

template <>
struct Row<0> {
  Real* values;
  std::size_t width;

  QTAB_INLINE void place(const LaneBlock& block, std::size_t number, std::size_t rows = 1) {
    width = rows * block.width;
    values = static_cast<Real*>(block.scratch) + number * block.width;
  }
  QTAB_INLINE std::size_t size() const { return width; }
  QTAB_INLINE Real operator[](std::size_t a) const { return values[a]; }
};

/// One estimate in each lane, from a row that has each action's `kCount` side by side.
template <class Estimates, std::size_t kCount>
struct EstimateRow {
  const Estimates& all;
  Word which;

  QTAB_INLINE std::size_t size() const { return all.size() / kCount; }
  QTAB_INLINE Real operator[](std::size_t a) const {
    return value_of(RowView<Real>{all.values + a * kCount, kCount}, which);
  }
};

/// The spare row, which holds the state's visits if the runs explore by them.
QTAB_INLINE Real* spare_row(const LaneBlock& block, const Word& row_index) {
  Real* spare = static_cast<Real*>(block.scratch) + block.vectors * block.width;
  if (block.flags.exploration == Exploration::kUcb) {
    load_row(block.tables + block.visits_offset, row_index, block.width, spare);
  }
  return spare;
}

// Softmax and UCB are kept out of the hot loop. They answer through a reference, since the way in
// which a vector is returned depends on the instruction set.

[[gnu::noinline]] inline void sample_out_of_line(const LaneBlock& block, const Runs& runs,
                                                 RowView<Real> row, const Word& row_index,
                                                 const Word& bits, Pick<Real>& pick) {
  Real* spare = spare_row(block, row_index);
  pick = BehaviourPolicy<Lanes>(block.flags, runs.hyper, runs.progress.epsilon, spare)
             .sample(row, bits, spare);
}

[[gnu::noinline]] inline void expect_out_of_line(const LaneBlock& block, const Runs& runs,
                                                 RowView<Real> row, const Word& row_index,
                                                 Real& mean) {
  Real* spare = spare_row(block, row_index);
  mean = BehaviourPolicy<Lanes>(block.flags, runs.hyper, runs.progress.epsilon, spare)
             .expectation(row, spare);
}

}  // namespace qtab::HWY_NAMESPACE
