#pragma once

// Floats read back exactly; a figure that is not finite is an empty cell.

#include "qtab/io/codecs/files.h"
#include "qtab/sweep/plan.h"

namespace qtab {

/// The rows of a sweep's two tables: the columns that name a cell, the seed, and some figures.
class SweepCsv {
 public:
  /// `kRunFigures` for a row a run, and `kCheckpointFigures` for a row a checkpoint.
  SweepCsv(const SweepPlan& resolved_plan, std::span<const Figure> figures);

  const std::string& header() const { return header_; }
  /// It holds until the next call.
  std::string_view row(std::uint64_t index, const FigureValues& figures);

  /// Hands over the rows of such a table, but for a last one that is cut short. Throws
  /// `InputError`, with the name and the line, if one is not of this plan.
  void read(std::string_view bytes, const std::string& name,
            const std::function<void(std::uint64_t index, const FigureValues&)>& take) const;

 private:
  const SweepPlan& plan_;
  std::vector<Figure> figures_;
  std::string header_;
  std::vector<std::string> cell_columns_;
  std::string row_;
};

}  // namespace qtab
