#include "qtab/sweep/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace qtab {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double steps_to_stay_within(const RunResult& run, const Optimum& optimal, double within) {
  if (optimal.shortfall(run.end.greedy, within).any()) return kInfinity;
  std::uint64_t steps = run.end.so_far.steps;
  for (auto point = run.curve.rbegin();
       point != run.curve.rend() && optimal.gap(point->greedy.value) <= within; ++point) {
    steps = point->so_far.steps;
  }
  return static_cast<double>(steps);
}

/// Larger is better. Rounding makes figures that differ only by the judge's own error a tie.
double merit(const CellSummary& cell, Figure figure) {
  const double mean = cell.figures[figure].mean;
  if (std::isnan(mean)) return -kInfinity;
  int exponent = 0;
  const double fraction =
      std::frexp(kFigures[figure].better == FigureInfo::kLower ? -mean : mean, &exponent);
  return std::ldexp(std::round(fraction * 0x1p30), exponent - 30);
}

}  // namespace

const Estimate& CurvePoint::operator[](Figure figure) const {
  const auto recorded = kCurveFigures;
  return figures.at(std::find(recorded.begin(), recorded.end(), figure) - recorded.begin());
}

SweepSummary::SweepSummary(const SweepPlan& plan, std::vector<Optimum> optima)
    : plan_(plan),
      has_model_(!optima.empty()),
      optima_(std::move(optima)),
      cells_(plan.cells.size()) {
  optima_.resize(cells_.size());
}

/// A run in a simulator that met no goal cannot tell whether there is one. If another run did meet
/// one, its success is 0.
Reading SweepSummary::as_counted(Reading reading, const Optimum& optimal) const {
  reading.optimal = optimal;
  if (has_model_) return reading;
  reading.names_goals = true;
  if (std::isnan(reading.greedy.success)) reading.greedy.success = 0;
  return reading;
}

/// The mean with its interval, cut to the range that the figure can take.
Estimate SweepSummary::estimate_of(const Sample& sample, Figure figure) const {
  if (!has_model_ && !goal_seen_ && (figure == kTrainingSuccess || figure == kGreedySuccess)) {
    return {.null_runs = sample.count() + sample.estimate().null_runs};
  }
  const FigureInfo::Unit unit = kFigures[figure].unit;
  return sample.estimate(unit == FigureInfo::kNumber ? -kInfinity : 0,
                         unit == FigureInfo::kShare ? 1 : kInfinity);
}

FigureValues SweepSummary::add(const RunResult& run) {
  Cell& cell = cells_.at(run.index / plan_.runs);
  Reading end = run.end;
  end.optimal = optima_[run.index / plan_.runs];
  goal_seen_ |= end.names_goals || end.greedy.success > 0;
  const FigureValues figures = figures_of(as_counted(end, end.optimal));
  const double gap = figures[kGap];
  for (const Figure figure : kRunFigures) cell.figures[figure].add(figures[figure]);
  steps_ += end.so_far.steps;
  ++cell.runs;
  const Shortfall shortfall = end.optimal.shortfall(end.greedy, plan_.within);
  cell.judged += shortfall.known ? 1 : 0;
  cell.failed += shortfall.any() ? 1 : 0;
  cell.hidden += shortfall.any() && !shortfall.in_gap ? 1 : 0;
  if (const std::pair badness(shortfall.any(), std::fmax(gap, 0.0)); badness > cell.worst) {
    cell.worst = badness;
    cell.worst_run = run.index % plan_.runs;
  }
  if (plan_.checkpoints > 0) add_curve(cell, run, end.optimal);
  return has_model_ ? figures : figures_of(end);
}

void SweepSummary::add_curve(Cell& cell, const RunResult& run, const Optimum& optimal) const {
  cell.steps_to_gap.push_back(steps_to_stay_within(run, optimal, plan_.within));
  const auto figures = kCurveFigures;
  cell.curve.resize(checkpoint_count(plan_, plan_.cells[run.index / plan_.runs]),
                    std::vector<Sample>(figures.size()));
  for (std::size_t point = 0; point < cell.curve.size(); ++point) {
    // A run that its other budget ended sooner has no figures here.
    const bool reached = point < run.curve.size();
    const Reading reading = as_counted(reached ? run.curve[point] : Reading(), optimal);
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const FigureInfo& info = kFigures[figures[i]];
      const double value = reached ? info.take(reading) : kUnknown;
      if (info.kind != FigureInfo::kCurveOnly || !std::isnan(value))
        cell.curve[point][i].add(value);
    }
  }
}

CellSummary SweepSummary::summarise(std::size_t number) const {
  const Cell& cell = cells_[number];
  CellSummary summary{plan_.cells[number], optima_[number], cell.runs};
  for (const Figure figure : kRunFigures) {
    summary.figures[figure] = estimate_of(cell.figures[figure], figure);
  }
  summary.worst_seed = summary.settings.seed + cell.worst_run;
  summary.failed.null_runs = cell.runs - cell.judged;
  if (cell.judged == cell.runs) {
    summary.failed = share_estimate(cell.failed, cell.runs);
    std::vector<double> steps = cell.steps_to_gap;
    std::sort(steps.begin(), steps.end());
    summary.steps_to_gap = {quantile(steps, 0.25), quantile(steps, 0.5), quantile(steps, 0.75)};
  }
  for (const std::vector<Sample>& samples : cell.curve) {
    CurvePoint point{checkpoint_at(plan_, summary.settings, summary.curve.size()), {}};
    for (std::size_t i = 0; i < samples.size(); ++i) {
      point.figures.push_back(estimate_of(samples[i], kCurveFigures[i]));
    }
    summary.curve.push_back(std::move(point));
  }
  return summary;
}

Figure SweepSummary::ranking_figure() const {
  if (!plan_.rank_by.empty()) return find_figure(plan_.rank_by);
  const auto known_everywhere = [&](Figure figure) {
    return std::all_of(cells_.begin(), cells_.end(),
                       [&](const Cell& cell) { return cell.figures[figure].count() == cell.runs; });
  };
  // Values under different discounts cannot be compared.
  const bool one_gamma = std::all_of(plan_.cells.begin(), plan_.cells.end(), [&](auto& cell) {
    return cell.gamma == plan_.cells.front().gamma;
  });
  // Nor can those that a discount has made alike: of a policy that arrives, and one that does not.
  const bool hidden = std::any_of(cells_.begin(), cells_.end(),
                                  [](auto& cell) { return 2 * cell.hidden > cell.runs; });
  if (one_gamma && !hidden && known_everywhere(kGreedyValue)) return kGreedyValue;
  return known_everywhere(kGreedyReturn) ? kGreedyReturn : kTrainingReturn;
}

Sweep SweepSummary::finish() const {
  Sweep sweep;
  sweep.plan = plan_;
  sweep.steps = steps_;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) sweep.cells.push_back(summarise(cell));
  const Figure figure = sweep.ranked_by = ranking_figure();
  sweep.ranking.resize(cells_.size());
  std::iota(sweep.ranking.begin(), sweep.ranking.end(), 0);
  const auto standing = [&](std::size_t number) {
    const CellSummary& cell = sweep.cells[number];
    const double failed = std::isnan(cell.failed.mean) ? 0 : cell.failed.mean;
    return std::tuple(merit(cell, figure), -failed, merit(cell, kTrainingReturn));
  };
  std::stable_sort(sweep.ranking.begin(), sweep.ranking.end(),
                   [&](std::size_t a, std::size_t b) { return standing(a) > standing(b); });
  const Sample& best = cells_[sweep.ranking.front()].figures[figure];
  // The first was picked for being ahead, so any pair of cells might have been the one tested.
  const double pairs = std::max(1.0, cells_.size() * (cells_.size() - 1.0) / 2);
  for (const std::size_t cell : sweep.ranking) {
    if (cells_[cell].runs == 0 || cells_[cell].figures[figure].differs_from(best, pairs)) break;
    ++sweep.leaders;
  }
  return sweep;
}

}  // namespace qtab
