#pragma once

#include <deque>

#include "qtab/run/statistics.h"
#include "qtab/sweep/plan.h"

namespace qtab {

/// Some figures of a sweep's runs, kept compactly. A run may have many rows.
class RunTable {
 public:
  using Visit = std::function<void(std::uint64_t index, const FigureValues&)>;

  /// `kept` must outlive it. The other figures read as NaN.
  explicit RunTable(std::span<const Figure> kept) : kept_(kept) {}

  void add(std::uint64_t index, const FigureValues& figures);
  bool keeps(Figure figure) const { return std::count(kept_.begin(), kept_.end(), figure) > 0; }
  std::size_t size() const { return indices_.size(); }

  void as_added(const Visit& visit) const;
  void by_index(const Visit& visit) const;

 private:
  FigureValues row(std::size_t number) const;

  std::span<const Figure> kept_;
  std::deque<std::uint64_t> indices_;
  std::deque<double> values_;
};

/// A figure in one cell less that in another, over the seeds that both have run. Pairing takes out
/// the luck that they share, such as a random world. Of a run's rows, the last counts. Throws
/// `InputError`.
Estimate compare(const SweepPlan& plan, const RunTable& runs, std::size_t cell, std::size_t other,
                 std::string_view figure);

}  // namespace qtab
