#include "qtab/sweep/summary.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace qtab {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double steps_to_stay_within(const RunFigures& run, double within) {
  double steps = run.end[kSteps];
  for (auto point = run.curve.rbegin(); point != run.curve.rend() && (*point)[kGap] <= within;
       ++point) {
    steps = (*point)[kSteps];
  }
  return steps;
}

/// What is shown of an optimum.
auto shown_parts(auto& optimal) {
  return std::array{&optimal.value, &optimal.episode_return, &optimal.policy.episode_return,
                    &optimal.policy.success};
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
FigureValues SweepSummary::as_counted(FigureValues figures) const {
  if (has_model_) return figures;
  if (!std::isnan(figures[kTrainingReturn]))
    figures[kTrainingSuccess] = std::fmax(figures[kTrainingSuccess], 0);
  figures[kGreedySuccess] = std::fmax(figures[kGreedySuccess], 0);
  return figures;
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

const RunFigures& SweepSummary::add(const RunResult& run) {
  const std::optional<Optimum> own =
      run.own_optimum ? std::optional(run.end.optimal) : std::nullopt;
  const Optimum& optimal = own ? *own : optima_.at(run.index / plan_.runs);
  const auto figures_at = [&](const Reading& reading) {
    FigureValues figures = figures_of(reading);
    figures[kGap] = optimal.gap(reading.greedy.value);
    return figures;
  };
  latest_.index = run.index;
  latest_.end = figures_at(run.end);
  latest_.curve.resize(run.curve.size());
  std::transform(run.curve.begin(), run.curve.end(), latest_.curve.begin(), figures_at);
  goal_seen_ |= run.end.names_goals;
  add(latest_, own);
  return latest_;
}

void SweepSummary::add(const RunFigures& run, const std::optional<Optimum>& own_optimum) {
  Cell& cell = cells_.at(run.index / plan_.runs);
  const Optimum& optimal = own_optimum ? *own_optimum : optima_[run.index / plan_.runs];
  for (std::size_t i = 0; own_optimum && i < cell.optima.size(); ++i) {
    cell.optima[i].add(*shown_parts(optimal)[i]);
  }
  goal_seen_ |= !std::isnan(run.end[kTrainingSuccess]) || run.end[kGreedySuccess] > 0;
  const FigureValues figures = as_counted(run.end);
  const double gap = figures[kGap];
  for (const Figure figure : kRunFigures) cell.figures[figure].add(figures[figure]);
  steps_ += static_cast<std::uint64_t>(figures[kSteps]);
  ++cell.runs;
  const Shortfall shortfall = optimal.shortfall(
      {run.end[kGreedyValue], run.end[kGreedyReturn], run.end[kGreedySuccess]}, plan_.within);
  cell.judged += shortfall.known ? 1 : 0;
  cell.failed += shortfall.any() ? 1 : 0;
  cell.hidden += shortfall.any() && !shortfall.in_gap ? 1 : 0;
  if (const std::pair badness(shortfall.any(), std::fmax(gap, 0.0)); badness > cell.worst) {
    cell.worst = badness;
    cell.worst_run = run.index % plan_.runs;
  }
  if (plan_.checkpoints > 0) add_curve(cell, run, shortfall.any());
}

void SweepSummary::add_curve(Cell& cell, const RunFigures& run, bool fell_short) const {
  const Settings& settings = plan_.cells[run.index / plan_.runs];
  const double reached = run.end[settings.episodes ? kEpisodes : kSteps];
  // A run that was made before may have left no curve.
  if (run.curve.empty() && reached >= checkpoint_at(plan_, settings, 0)) return;
  cell.steps_to_gap.push_back(fell_short ? kInfinity : steps_to_stay_within(run, plan_.within));
  const auto figures = kCurveFigures;
  if (cell.curve.empty())
    cell.curve.assign(checkpoint_count(plan_, settings), std::vector<Sample>(figures.size()));
  FigureValues unknown{};
  unknown.fill(kUnknown);
  for (std::size_t point = 0; point < cell.curve.size(); ++point) {
    // A run that its other budget ended sooner has no figures here.
    const FigureValues values = point < run.curve.size() ? as_counted(run.curve[point]) : unknown;
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const double value = values[figures[i]];
      if (figures[i] != kWatched || !std::isnan(value)) cell.curve[point][i].add(value);
    }
  }
}

CellSummary SweepSummary::summarise(std::size_t number) const {
  const Cell& cell = cells_[number];
  CellSummary summary{plan_.cells[number], optima_[number], cell.runs};
  for (const Figure figure : kRunFigures) {
    summary.figures[figure] = estimate_of(cell.figures[figure], figure);
  }
  for (std::size_t i = 0; cell.optima[0].count() > 0 && i < cell.optima.size(); ++i) {
    *shown_parts(summary.optimal)[i] = cell.optima[i].estimate().mean;
  }
  summary.worst_seed = summary.settings.seed + cell.worst_run;
  summary.failed.null_runs = cell.runs - cell.judged;
  if (cell.judged == cell.runs) {
    summary.failed = share_estimate(cell.failed, cell.runs);
    std::vector<double> steps = cell.steps_to_gap;
    std::sort(steps.begin(), steps.end());
    if (steps.size() < cell.runs) steps.clear();  // Some earlier runs left no curve.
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
  sweep.ranked_by = ranking_figure();
  sweep.ranking.resize(cells_.size());
  std::iota(sweep.ranking.begin(), sweep.ranking.end(), 0);
  for (std::size_t world = 0; world * plan_.cells_per_world() < cells_.size(); ++world)
    rank(sweep, world);
  sweep.leaders = sweep.leaders_by_world.front();
  return sweep;
}

void SweepSummary::rank(Sweep& sweep, std::size_t world) const {
  const Figure figure = sweep.ranked_by;
  const std::size_t size = plan_.cells_per_world();
  const std::span ranking = std::span(sweep.ranking).subspan(world * size, size);
  const auto standing = [&](std::size_t number) {
    const CellSummary& cell = sweep.cells[number];
    const double failed = std::isnan(cell.failed.mean) ? 0 : cell.failed.mean;
    return std::tuple(merit(cell, figure), -failed, merit(cell, kTrainingReturn));
  };
  std::stable_sort(ranking.begin(), ranking.end(),
                   [&](std::size_t a, std::size_t b) { return standing(a) > standing(b); });
  const Sample& best = cells_[ranking.front()].figures[figure];
  // The first was picked for being ahead, so any pair of cells might have been the one tested.
  const double pairs = std::max(1.0, size * (size - 1.0) / 2);
  std::size_t& leaders = sweep.leaders_by_world.emplace_back();
  for (const std::size_t cell : ranking) {
    if (cells_[cell].runs == 0 || cells_[cell].figures[figure].differs_from(best, pairs)) break;
    ++leaders;
  }
}

}  // namespace qtab
