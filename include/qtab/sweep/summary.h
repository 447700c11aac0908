#pragma once

#include <array>

#include "qtab/diagnose/diagnosis.h"
#include "qtab/run/figures.h"
#include "qtab/run/statistics.h"
#include "qtab/sweep/plan.h"

namespace qtab {

struct CurvePoint {
  std::uint64_t at;               ///< In episodes if the cell has such a budget, else in steps.
  std::vector<Estimate> figures;  ///< In the order of `kCurveFigures`.

  const Estimate& operator[](Figure figure) const;
};

/// Quartiles over seeds of the steps to come within the plan's gap and stay there. A run that
/// fails counts as infinity.
struct StepsToGap {
  double lower_quartile = kUnknown;
  double median = kUnknown;
  double upper_quartile = kUnknown;
};

struct CellSummary {
  Settings settings;
  Optimum optimal;
  std::uint64_t runs = 0;
  std::array<Estimate, kFigureCount> figures = {};
  Estimate failed = {};          ///< The share of runs with a `Shortfall`.
  StepsToGap steps_to_gap = {};  ///< Needs checkpoints.
  std::uint64_t worst_seed = 0;  ///< Of the run that fell short with the widest gap.
  std::vector<CurvePoint> curve = {};
};

struct Sweep {
  SweepPlan plan;
  std::vector<CellSummary> cells;
  Figure ranked_by = kGreedyValue;
  std::vector<std::size_t> ranking;  ///< Cells, world by world, and in each the best first.
  std::size_t leaders = 0;           ///< How many at the top cannot be told from the first.
  std::vector<std::size_t> leaders_by_world;
  /// The first cell measured again on fresh seeds, since picking the best flatters it.
  std::optional<CellSummary> confirmation;
  std::uint64_t steps = 0;         ///< Of the planned runs; the confirmation's are its own.
  std::uint64_t earlier_runs = 0;  ///< How many of those were made before, and only read.
  double seconds = 0;
  bool interrupted = false;
  std::vector<Warning> warnings;

  bool has_rough_intervals() const {
    return std::any_of(cells.begin(), cells.end(),
                       [](auto& cell) { return cell.runs > 1 && cell.runs < kFewestForIntervals; });
  }
  /// Whether a world has several cells, and none can be told from the first.
  bool is_level(std::size_t world = 0) const {
    const std::size_t level = leaders_by_world[world];
    return level > 1 && level == plan.cells_per_world() && cells[0].runs > 1;
  }
};

/// Folds runs into cells. Fed each cell's in order of seed, it gives the same bits however they
/// were run.
class SweepSummary {
 public:
  /// `optima` has one a cell, or none if the world has no model.
  SweepSummary(const SweepPlan& plan, std::vector<Optimum> optima);

  /// Returns the run's figures, which hold until the next call.
  const RunFigures& add(const RunResult& run);
  /// `own_optimum` is for a run in a random world. The cell's is then the mean of its runs'.
  void add(const RunFigures& run, const std::optional<Optimum>& own_optimum);
  Sweep finish() const;

 private:
  struct Cell {
    std::array<Sample, kFigureCount> figures;
    std::vector<std::vector<Sample>> curve;
    std::vector<double> steps_to_gap;
    std::uint64_t runs = 0;
    std::uint64_t judged = 0;
    std::uint64_t failed = 0;
    std::uint64_t hidden = 0;  ///< Runs that fall short, though not in their gap.
    std::pair<bool, double> worst = {false, -1};  ///< Whether a run fell short, and its gap.
    std::uint64_t worst_run = 0;
    std::array<Sample, 4> optima;  ///< The parts that are shown of the runs' own.
  };

  FigureValues as_counted(FigureValues figures) const;
  Estimate estimate_of(const Sample& sample, Figure figure) const;
  void add_curve(Cell& cell, const RunFigures& run, bool fell_short) const;
  CellSummary summarise(std::size_t cell) const;
  Figure ranking_figure() const;
  void rank(Sweep& sweep, std::size_t world) const;

  const SweepPlan& plan_;
  bool has_model_;
  std::vector<Optimum> optima_;
  bool goal_seen_ = false;  ///< Without a model, the only sign that the world names goals.
  std::vector<Cell> cells_;
  std::uint64_t steps_ = 0;
  RunFigures latest_;
};

}  // namespace qtab
