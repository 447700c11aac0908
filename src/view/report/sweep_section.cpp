#include <fmt/format.h>

#include <algorithm>

#include "qtab/sweep/axes.h"
#include "qtab/view/command_line.h"
#include "qtab/view/sweep_text.h"
#include "view/report/markup.h"
#include "view/report/sections.h"

namespace qtab::report {
namespace {

constexpr std::size_t kMostListedCells = 400;

/// A cell of a table that sorts by `key`, or by its text if that is NaN.
std::string sortable_cell(double key, std::string_view markup) {
  if (std::isnan(key)) return element("td", "", markup);
  return fmt::format(R"(<td data-key="{}">{}</td>)", std::clamp(key, -1e308, 1e308), markup);
}

std::string estimate_cell(const Estimate& estimate, bool share) {
  if (estimate.null_runs > 0) return sortable_cell(kUnknown, missing_runs_text(estimate.null_runs));
  const auto text = [&](double value) {
    return escaped(share ? percent_text(value) : number_text(value));
  };
  std::string markup = text(estimate.mean);
  if (text(estimate.low) != text(estimate.high)) {
    markup += ' ' + element("small", "", text(estimate.low) + " to " + text(estimate.high));
  }
  return sortable_cell(estimate.mean, markup);
}

std::string ranking_table(const Sweep& sweep) {
  const auto axes = cell_axes(sweep.plan);
  const std::size_t size = sweep.plan.cells_per_world();
  const auto listed =
      std::span(sweep.ranking).first(std::min(sweep.ranking.size(), kMostListedCells));
  auto figures =
      ranking_columns(sweep.ranked_by, {kGreedyValue, kGap, kGreedyReturn, kGreedySuccess});
  std::erase_if(figures, [&](Figure figure) {
    const auto known = [&](auto cell) {
      return !std::isnan(sweep.cells[cell].figures[figure].mean);
    };
    return figure != sweep.ranked_by && std::none_of(listed.begin(), listed.end(), known);
  });
  std::vector<std::string> titles = {sweep.plan.worlds.empty() ? "Rank" : "Row"};
  for (const CellAxis& axis : axes) titles.push_back(axis.title());
  for (const Figure figure : figures) titles.push_back(figure_title(figure));
  // Beside the ranking figure, where it needs no scrolling.
  titles.insert(titles.begin() + std::ssize(axes) + 2, "Runs short");
  titles.emplace_back("Runs");

  std::string rows;
  for (std::size_t rank = 1; rank <= listed.size(); ++rank) {
    const CellSummary& cell = sweep.cells[listed[rank - 1]];
    std::string row = sortable_cell(rank, std::to_string(rank));
    for (const CellAxis& axis : axes)
      row += element("td", "", escaped(axis.values[listed[rank - 1]]));
    for (const Figure figure : figures) {
      row += estimate_cell(cell.figures[figure], kFigures[figure].is_percentage());
      if (figure == figures.front()) row += estimate_cell(cell.failed, true);
    }
    row += sortable_cell(cell.runs, count_text(cell.runs));
    const std::size_t leaders = sweep.leaders_by_world[(rank - 1) / size];
    const bool leads = (rank - 1) % size < leaders && leaders < std::min(size, listed.size());
    rows += element("tr", leads ? "leader" : "", row) + '\n';
  }
  std::string remarks = "Means over seeds, with 95% intervals." + rough_sentence(sweep) + ' ' +
                        shortfall_sentence(sweep);
  if (rows.find("none in") != rows.npos) remarks += std::string(" ") + kMissingRunsNote;
  if (const auto& window = sweep.plan.window) {
    remarks += fmt::format(" Training figures cover episodes {} to {}.", window->first,
                           window->last == kMaxCount ? "the last" : std::to_string(window->last));
  }
  if (listed.size() < sweep.cells.size()) {
    remarks += fmt::format(" These are the {} {} of {}; --json and --csv have all.",
                           sweep.plan.worlds.empty() ? "best" : "first", listed.size(),
                           counted(sweep.cells.size(), "cell"));
  }
  return table("sortable", titles, rows) + note(remarks);
}

std::string winner_sentence(const Sweep& sweep) {
  const CellSummary& best = sweep.cells[sweep.ranking.front()];
  if (!sweep.plan.worlds.empty()) {
    return fmt::format("{} in each of {}.", counted(sweep.plan.cells_per_world(), "cell"),
                       counted(sweep.plan.worlds.size(), "world"));
  }
  if (sweep.leaders > 1 && best.runs > 1) {
    return fmt::format("No clear winner: {} {} cells are level in {}.",
                       sweep.is_level() ? "all" : "the first", count_text(sweep.leaders),
                       figure_label(sweep.ranked_by));
  }
  std::string name;
  for (const CellAxis& axis : cell_axes(sweep.plan)) {
    name += fmt::format("{} {} {}", name.empty() ? "First:" : ",", axis.title(),
                        axis.values[sweep.ranking.front()]);
  }
  const double mean = best.figures[sweep.ranked_by].mean;
  return fmt::format("{}{}{} {}.", name, name.empty() ? "" : ". ", figure_title(sweep.ranked_by),
                     std::isnan(mean) ? "unknown" : figure_text(sweep.ranked_by, mean));
}

}  // namespace

std::string sweep_section(const World* world, const Sweep& sweep) {
  std::string markup =
      heading(sweep.plan.worlds.empty() ? world : nullptr,
              sweep.plan.worlds.empty() ? "a sweep" : "A sweep of several worlds",
              {counted(sweep.cells.size(), "cell"), counted(sweep.plan.runs, "seed") + " each",
               counted(sweep.steps, "step")});
  markup += element("p", "verdict plain", escaped(winner_sentence(sweep)));
  for (const std::string& finding : sweep_findings(sweep))
    markup += element("p", "", escaped(finding));
  if (sweep.interrupted)
    markup += note("The sweep was interrupted; this covers the finished runs.");
  return markup + warnings_list(sweep.warnings) + element("h3", "", "The ranking") +
         ranking_table(sweep) +
         chart_gallery("Means over seeds, with 95% intervals", sweep_charts(world, sweep)) +
         recipe(shared_settings(sweep.plan), sweep_recipe(world, sweep.plan));
}

}  // namespace qtab::report
