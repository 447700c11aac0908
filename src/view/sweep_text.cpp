#include "qtab/view/sweep_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "diagnose/advice.h"
#include "qtab/sweep/axes.h"
#include "qtab/view/command_line.h"
#include "qtab/view/run_text.h"
#include "view/chart_text.h"

namespace qtab {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t kMostRankedRows = 30;
constexpr std::size_t kMostCurves = 8;

std::string estimate_text(const Estimate& estimate, Figure figure) {
  if (estimate.null_runs > 0) return missing_runs_text(estimate.null_runs);
  const bool share = kFigures[figure].is_percentage();
  std::string mean = figure_text(figure, estimate.mean);
  if (std::isnan(estimate.low)) return mean;
  const double margin = std::max(estimate.high - estimate.mean, estimate.mean - estimate.low);
  // A smaller margin is the rounding of identical figures.
  const bool exact = margin <= 1e-9 * std::abs(estimate.mean);
  return mean + " ±" + number_text(exact ? 0 : (share ? 100 : 1) * margin, 2);
}

std::span<const std::size_t> top_cells(const Sweep& sweep, std::size_t most) {
  return std::span(sweep.ranking).first(std::min(sweep.ranking.size(), most));
}

std::size_t width_of(const Rows& rows) {
  const std::string text = aligned(rows, ">");
  return text_width(text.substr(text.rfind('\n', text.size() - 2)));
}

/// Adds a column under a title of up to two lines. One that is optional is added only if it fits.
void add_column(Rows& rows, const Sweep& sweep, const std::string& title, bool optional,
                const auto& cell_text) {
  Rows wider = rows;
  const std::size_t split = title.find_last_of(" -");
  const bool one_word = split == std::string::npos;
  wider[0].push_back(one_word ? "" : title.substr(0, split));
  wider[1].push_back(title.substr(split + 1));
  for (std::size_t row = 2; row < wider.size(); ++row) {
    wider[row].push_back(cell_text(sweep.cells[sweep.ranking[row - 2]]));
  }
  if (!optional || width_of(wider) <= kTextWidth) rows = wider;
}

std::string ranked_table(const Sweep& sweep) {
  Rows rows = {{""}, {"#"}};
  for (std::size_t rank = 1; rank <= top_cells(sweep, kMostRankedRows).size(); ++rank) {
    rows.push_back({std::to_string(rank)});
  }
  for (const CellAxis& axis : cell_axes(sweep.plan)) {
    add_column(rows, sweep, axis.title(), false,
               [&](auto& cell) { return printable(axis.values[&cell - sweep.cells.data()]); });
  }
  if (sweep.interrupted) {
    add_column(rows, sweep, "runs", false, [](auto& cell) { return count_text(cell.runs); });
  }
  const auto columns = ranking_columns(sweep.ranked_by, {kTrainingReturn, kGap, kGreedyReturn});
  for (const Figure figure : columns) {
    const auto known = [&](auto& cell) { return !std::isnan(cell.figures[figure].mean); };
    const bool optional = figure != sweep.ranked_by;
    if (!optional || std::any_of(sweep.cells.begin(), sweep.cells.end(), known)) {
      add_column(rows, sweep, figure_label(figure), optional,
                 [&](auto& cell) { return estimate_text(cell.figures[figure], figure); });
    }
    if (figure != kGap) continue;
    add_column(rows, sweep, "runs short", true,
               [](auto& cell) { return percent_text(cell.failed.mean); });
  }
  const std::size_t rest = sweep.cells.size() + 2 - rows.size();
  return aligned(rows, ">") +
         (rest > 0 ? fmt::format("  (and {} more; --json has all)\n", count_text(rest)) : "");
}

/// Of the rows of the ranking from `first`, on one scale.
std::string curves_text(const Sweep& sweep, Figure figure, std::size_t first, std::size_t size,
                        const Palette& palette) {
  constexpr std::size_t kColumns = 50;
  std::vector<std::vector<double>> curves;
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const std::size_t cell :
       top_cells(sweep, std::min(first + size, kMostCurves)).subspan(first)) {
    const auto& points = sweep.cells[cell].curve;
    auto& values = curves.emplace_back();
    for (std::size_t i = 1, count = std::min(points.size(), kColumns); i <= count; ++i) {
      values.push_back(points[i * points.size() / count - 1][figure].mean);
      low = std::fmin(low, values.back());
      high = std::fmax(high, values.back());
    }
  }
  if (low > high) return "";
  const auto label = [&](double value) { return figure_text(figure, value); };
  const std::string title =
      palette(Ink::kBold, kFigures[figure].curve_title) +
      (size < sweep.cells.size() ? " in " + world_label(world_axes(sweep.plan), first) : "");
  if (low == high) return fmt::format("\n{}: {} throughout\n", title, label(low));
  Rows rows;
  for (const auto& values : curves) {
    rows.push_back({std::to_string(first + rows.size() + 1), sparkline(values, low, high),
                    values.empty() ? "" : "ends at " + label(values.back())});
  }
  return fmt::format("\n{}, from {} to {}\n{}", title, label(low), label(high),
                     aligned(rows, "><"));
}

std::string steps_to_gap_text(const Sweep& sweep, const Palette& palette) {
  const auto steps = [](double count) {
    return std::isinf(count) ? "never" : std::isnan(count) ? "-" : count_text(std::uint64_t(count));
  };
  Rows rows = {{"#", "median", "quartiles", "runs short"}};
  for (const std::size_t number : top_cells(sweep, kMostCurves)) {
    const CellSummary& cell = sweep.cells[number];
    const auto [lower, median, upper] = cell.steps_to_gap;
    rows.push_back({std::to_string(rows.size()), steps(median),
                    std::isfinite(lower) ? steps(lower) + " to " + steps(upper) : steps(lower),
                    fmt::format("{} ({} to {})", percent_text(cell.failed.mean),
                                percent_text(cell.failed.low), percent_text(cell.failed.high))});
  }
  const std::string title = "Steps to come within " + percent_text(sweep.plan.within) +
                            " and stay; a short run never does";
  return fmt::format("\n{}\n{}", palette(Ink::kBold, title), aligned(rows, ">"));
}

std::string optimum_sentence(const World& world, const Sweep& sweep) {
  const CellSummary& best = sweep.cells[sweep.ranking.front()];
  return fmt::format(
      "{} optimal policy{} has value {} and return {}. {}",
      world.random ? "On average over the seeds' draws, the" : "The",
      sweep.cells.size() > 1 ? " for row 1" : "", figure_text(kGreedyValue, best.optimal.value, 6),
      figure_text(kGreedyReturn, best.optimal.policy.episode_return, 6), shortfall_sentence(sweep));
}

std::vector<std::string> findings_by_world(const Sweep& sweep) {
  const std::size_t size = sweep.plan.cells_per_world();
  const std::vector<CellAxis> axes = world_axes(sweep.plan);
  std::vector<std::string> findings = {
      fmt::format("Cells are ranked within each world, by {}.", figure_label(sweep.ranked_by))};
  for (std::size_t first = 0; first < std::min(sweep.cells.size(), kMostRankedRows);
       first += size) {
    const std::size_t level = sweep.leaders_by_world[first / size];
    findings.push_back(
        world_label(axes, first) +
        (level > 1 ? fmt::format(": rows {} {} {} cannot be told apart.", first + 1,
                                 level == 2 ? "and" : "to", first + level)
                   : fmt::format(": row {} is ahead of the next, at the 5% level.", first + 1)));
  }
  return findings;
}

}  // namespace

std::vector<std::string> shared_settings(const SweepPlan& resolved_plan) {
  const auto axes = varying_settings(resolved_plan.cells);
  // A setting that matters in any cell is shown, though the first may ignore it.
  std::vector<std::string> words;
  std::vector<LoopFlags> seen;
  for (const Settings& cell : resolved_plan.cells) {
    if (std::count(seen.begin(), seen.end(), loop_flags_of(cell)) > 0) continue;
    seen.push_back(loop_flags_of(cell));
    for (const std::string& word : settings_words(cell, axes)) {
      if (std::count(words.begin(), words.end(), word) == 0) words.push_back(word);
    }
  }
  return words;
}

std::string sweep_heading(const World* world, const SweepPlan& resolved_plan,
                          const Palette& palette) {
  constexpr std::size_t kMostWorlds = 8;
  const Worlds& worlds = resolved_plan.worlds;
  std::string text = world != nullptr ? world_heading(*world, palette) : "";
  for (std::size_t i = 1; i < std::min(worlds.size(), kMostWorlds); ++i) {
    text += world_heading(*worlds[i], palette);
  }
  if (worlds.size() > kMostWorlds)
    text += fmt::format("          and {} more\n", worlds.size() - kMostWorlds);
  return text + flowed("Settings  ", shared_settings(resolved_plan));
}

std::string shortfall_sentence(const Sweep& sweep) {
  return fmt::format(
      "A run is short if its gap is over {}, or its return or success is over a tenth behind the "
      "optimal policy's.",
      percent_text(sweep.plan.within));
}

std::string rough_sentence(const Sweep& sweep) {
  if (!sweep.has_rough_intervals()) return "";
  return fmt::format(" With under {} runs, the intervals are rough.", kFewestForIntervals);
}

std::vector<std::string> sweep_findings(const Sweep& sweep) {
  const std::size_t size = sweep.plan.cells_per_world();
  if (size < 2) return {};
  const auto unmeasured = [](const CellSummary& cell) { return cell.runs == 0; };
  if (std::any_of(sweep.cells.begin(), sweep.cells.end(), unmeasured)) {
    return {"Some cells have no finished run, so the ranking is incomplete."};
  }
  const std::string figure = figure_label(sweep.ranked_by);
  if (!sweep.plan.worlds.empty() && sweep.cells[0].runs > 1) return findings_by_world(sweep);
  std::vector<std::string> findings = {
      sweep.cells[0].runs == 1 ? "With one run a cell, chance alone may have set this order."
      : sweep.is_level() ? fmt::format("All {} cells are level: they cannot be told apart by {}.",
                                       count_text(sweep.leaders), figure)
      : sweep.leaders > 1
          ? fmt::format("The first {} cells are level: they cannot be told apart by {}.",
                        count_text(sweep.leaders), figure)
          : fmt::format("The first cell is ahead of the next by {}, at the 5% level.", figure)};
  if (const auto& again = sweep.confirmation) {
    findings.push_back(
        fmt::format("Measured again on {} from {}, the first cell's {} is {}.",
                    counted(again->runs, "fresh seed"), again->settings.seed, figure,
                    estimate_text(again->figures[sweep.ranked_by], sweep.ranked_by)));
  }
  return findings;
}

std::string sweep_text(const World* world, const Sweep& sweep, const Palette& palette) {
  const auto runs = std::accumulate(sweep.cells.begin(), sweep.cells.end(), std::uint64_t{0},
                                    [](auto sum, auto& cell) { return sum + cell.runs; });
  std::string text = paragraph(
      "Swept     ",
      fmt::format("{}, {} and {} in {}", counted(sweep.cells.size(), "cell"), counted(runs, "run"),
                  counted(sweep.steps, "step"), seconds_text(sweep.seconds)));
  if (sweep.earlier_runs > 0) {
    text += fmt::format("          Of those, {} came from the file.\n",
                        counted(sweep.earlier_runs, "run"));
  }
  if (const auto& window = sweep.plan.window) {
    text += fmt::format("          Training figures cover episodes {} to {}.\n", window->first,
                        window->last == kMaxCount ? "the last" : std::to_string(window->last));
  }
  const std::string table = ranked_table(sweep);
  text += '\n' + table + '\n';
  if (table.find("none in") != table.npos) text += paragraph("", kMissingRunsNote);
  text += paragraph("", "Means over seeds, ± the longer side of a 95% interval." +
                            rough_sentence(sweep) +
                            (world != nullptr ? ' ' + optimum_sentence(*world, sweep) : ""));
  for (const std::string& finding : sweep_findings(sweep)) text += paragraph("", finding);
  if (sweep.plan.checkpoints > 0) {
    if (has(sweep.warnings, "curves-partial"))
      text += "\nThe curves below leave out the runs from the file.\n";
    // The page and the files have the others.
    for (const Figure figure : kCurveFigures) {
      const bool chief = kFigures[figure].kind != FigureInfo::kCurveOnly || figure == kWatched ||
                         figure == kRegret || figure == kQError;
      const std::size_t size =
          sweep.plan.cells_per_world() > 1 ? sweep.plan.cells_per_world() : sweep.cells.size();
      for (std::size_t first = 0; chief && first < std::min(sweep.cells.size(), kMostCurves);
           first += size) {
        text += curves_text(sweep, figure, first, size, palette);
      }
    }
    if (world != nullptr) text += steps_to_gap_text(sweep, palette);
  }
  const CellSummary& best = sweep.cells[sweep.ranking.front()];
  if (world != nullptr && best.failed.mean > 0) {
    Settings worst = best.settings;
    worst.seed = best.worst_seed;
    text += "\nTo see why row 1's worst run fell short:\n" + train_recipe(world, worst).text();
  }
  return text;
}

}  // namespace qtab
