#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "qtab/sweep/axes.h"
#include "qtab/view/sweep_text.h"
#include "qtab/view/text.h"
#include "view/report/chart.h"
#include "view/report/sections.h"

namespace qtab::report {
namespace {

constexpr std::size_t kMostCurvePoints = 200;
constexpr std::size_t kMostCategories = 40;
constexpr std::size_t kMostSensitivityAxes = 6;
constexpr std::size_t kMostWorldsDrawn = 6;

/// Something that the sweep varies.
struct Dimension {
  std::string name;
  std::vector<std::string> values;
  std::vector<std::size_t> places;  ///< Each cell's, in `values`.
  bool of_world;
};

/// The varying settings, but for one that only follows from others, as a default first value
/// follows from the discount.
std::vector<Dimension> dimensions_of(const Sweep& sweep) {
  std::vector<CellAxis> axes = cell_axes(sweep.plan);
  std::stable_partition(axes.begin(), axes.end(), [](auto& axis) { return axis.name != "q_init"; });
  std::vector<Dimension> dimensions;
  std::vector<std::size_t> groups(sweep.cells.size());  // Of cells that are alike so far.
  std::size_t group_count = 1;
  for (const CellAxis& axis : axes) {
    Dimension dimension{axis.title(), {}, {}, axis.setting == nullptr};
    std::map<std::string, std::size_t> places;
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> finer;
    for (std::size_t cell = 0; cell < groups.size(); ++cell) {
      const auto [entry, added] = places.try_emplace(axis.values[cell], places.size());
      if (added) dimension.values.push_back(clipped(axis.values[cell]));
      dimension.places.push_back(entry->second);
      groups[cell] = finer.try_emplace({groups[cell], entry->second}, finer.size()).first->second;
    }
    if (std::exchange(group_count, finer.size()) < finer.size()) {
      dimensions.push_back(std::move(dimension));
    }
  }
  return dimensions;
}

/// At most `most` of the numbers below `count`, evenly spread, with `kept` among them.
std::vector<std::size_t> spread_out(std::size_t count, std::size_t most, std::size_t kept) {
  const std::size_t stride = std::max<std::size_t>((count + most - 1) / most, 1);
  std::vector<std::size_t> numbers;
  for (std::size_t i = kept % stride; i < count; i += stride) numbers.push_back(i);
  return numbers;
}

class SweepCharts {
 public:
  explicit SweepCharts(const Sweep& sweep)
      : sweep_(sweep), dimensions_(dimensions_of(sweep)), best_(sweep.ranking.front()) {
    for (std::size_t cell = 0; cell < sweep.cells.size(); ++cell) cells_[places_of(cell)] = cell;
  }

  const std::vector<Dimension>& dimensions() const { return dimensions_; }

  /// Of the first cells of a part of the ranking.
  std::string curves(Chart chart, Figure figure, std::span<const std::size_t> ranked) const {
    const std::size_t count = std::min(ranked.size(), kMostSeries);
    const bool names_world = ranked.size() == sweep_.cells.size();
    // In the plan's order, so that a cell's colour does not hang on its rank.
    std::set<std::size_t> shown(ranked.begin(), ranked.begin() + count);
    for (const std::size_t cell : shown) {
      const std::vector<CurvePoint>& curve = sweep_.cells[cell].curve;
      Series& series = chart.series.emplace_back(Series{cell_name(cell, names_world), {}});
      for (const std::size_t i : spread_out(curve.size(), kMostCurvePoints, curve.size() - 1)) {
        series.items.push_back({static_cast<double>(curve[i].at), curve[i][figure]});
      }
    }
    if (count < ranked.size()) {
      chart.title += fmt::format(
          ", {} {} cells", names_world && !sweep_.plan.worlds.empty() ? "first" : "best", count);
    }
    chart.x_label = sweep_.cells[ranked.front()].settings.episodes ? "episode" : "step";
    return draw_chart(chart);
  }

  /// One setting's effect, with the others as in the best cell.
  std::string sensitivity(std::size_t axis, Figure figure) const {
    const std::vector<std::size_t> places = shown_places(axis);
    Chart chart{fmt::format("{} by {}", figure_title(figure), dimensions_[axis].name),
                axis_label(axis) + others_text(1),
                "mean and 95% interval",
                kFigures[figure].is_percentage(),
                {{}}};
    chart.optimum = optimum(figure, sweep_.ranking);
    std::vector<std::size_t> key = places_of(best_);
    for (const std::size_t place : places) {
      key[axis] = place;
      chart.series[0].items.push_back({1.0 * chart.categories.size(), estimate(key, figure)});
      chart.categories.push_back(dimensions_[axis].values[place]);
    }
    return draw_chart(chart);
  }

  /// The first two settings' effect, with the others as in the best cell.
  std::string heat_map(Figure figure) const {
    HeatMap map{fmt::format("{} by {} and {}", figure_title(figure), dimensions_[0].name,
                            dimensions_[1].name),
                axis_label(1) + others_text(2),
                axis_label(0),
                has_winner() ? "mean; rank 1 is ringed" : "mean",
                kFigures[figure].is_percentage(),
                {},
                {},
                {},
                0,
                kMaxCells};
    std::vector<double> margins;
    const std::vector<std::size_t> best = places_of(best_);
    const std::vector<std::size_t> columns = shown_places(1);
    std::vector<std::size_t> key = best;
    for (const std::size_t column : columns) map.columns.push_back(dimensions_[1].values[column]);
    for (const std::size_t row : shown_places(0)) {
      map.rows.push_back(dimensions_[0].values[key[0] = row]);
      for (const std::size_t column : columns) {
        key[1] = column;
        if (key == best && has_winner()) map.best = map.values.size();
        const Estimate cell = estimate(key, figure);
        map.values.push_back(cell.mean);
        if (cell.high >= cell.low) margins.push_back((cell.high - cell.low) / 2);
      }
    }
    std::sort(margins.begin(), margins.end());
    if (!margins.empty()) map.noise = quantile(margins, 0.5);
    return draw_heat_map(map);
  }

  /// Unknown unless the figure has one, and these cells share it.
  double optimum(Figure figure, std::span<const std::size_t> cells) const {
    const auto field = kFigures[figure].optimum;
    if (field == nullptr) return kUnknown;
    const double first = sweep_.cells[cells.front()].optimal.*field;
    const auto agrees = [&](std::size_t cell) {
      return sweep_.cells[cell].optimal.*field == first;
    };
    return std::all_of(cells.begin(), cells.end(), agrees) ? first : kUnknown;
  }

 private:
  bool has_winner() const { return sweep_.leaders == 1 && sweep_.plan.worlds.empty(); }

  std::vector<std::size_t> places_of(std::size_t cell) const {
    std::vector<std::size_t> places;
    places.reserve(dimensions_.size());
    for (const Dimension& dimension : dimensions_) places.push_back(dimension.places[cell]);
    return places;
  }

  std::vector<std::size_t> shown_places(std::size_t axis) const {
    const Dimension& dimension = dimensions_[axis];
    return spread_out(dimension.values.size(), kMostCategories, dimension.places[best_]);
  }

  Estimate estimate(const std::vector<std::size_t>& places, Figure figure) const {
    const auto found = cells_.find(places);
    return found == cells_.end() ? Estimate{} : sweep_.cells[found->second].figures[figure];
  }

  std::string axis_label(std::size_t axis) const {
    const auto& [name, values, places, of_world] = dimensions_[axis];
    if (values.size() <= kMostCategories) return name;
    return fmt::format("{} ({} of {})", name, shown_places(axis).size(), count_text(values.size()));
  }

  std::string others_text(std::size_t axes_shown) const {
    return dimensions_.size() > axes_shown ? ", with the rest as in the first row" : "";
  }

  std::string cell_name(std::size_t cell, bool names_world) const {
    std::string name;
    for (const auto& [setting, values, places, of_world] : dimensions_) {
      if ((of_world && !names_world) || values[places[cell]] == "-") continue;
      name += fmt::format("{}{}{}", name.empty() ? "" : ", ",
                          setting == "algorithm" || setting == "world" ? "" : setting + ' ',
                          values[places[cell]]);
    }
    return name;
  }

  const Sweep& sweep_;
  std::vector<Dimension> dimensions_;
  std::size_t best_;
  std::map<std::vector<std::size_t>, std::size_t> cells_;  ///< By their places.
};

}  // namespace

std::vector<Picture> sweep_charts(const World* world, const Sweep& sweep) {
  const SweepCharts draw(sweep);
  const std::vector<Dimension>& dimensions = draw.dimensions();
  std::vector<Picture> charts;
  std::vector<Figure> figures = {sweep.ranked_by};
  if (sweep.ranked_by != kTrainingReturn) figures.push_back(kTrainingReturn);
  // Rewards differ in scale from world to world, but gaps do not.
  if (!sweep.plan.worlds.empty() && sweep.plan.rank_by.empty()) figures = {kGap};
  for (const Figure figure : figures) {
    if (dimensions.size() < 2) break;
    charts.push_back({fmt::format("heat-map-{}", kFigures[figure].name), draw.heat_map(figure)});
  }
  // Beside a heat map, the figure that ranks the cells is enough.
  if (dimensions.size() > 1) figures.resize(1);
  for (std::size_t axis = 0; axis < std::min(dimensions.size(), kMostSensitivityAxes); ++axis) {
    for (const Figure figure : figures) {
      charts.push_back({fmt::format("{}-by-{}", kFigures[figure].name, dimensions[axis].name),
                        draw.sensitivity(axis, figure)});
    }
  }
  // Each world has curves of its own, unless it has only one cell to draw.
  const SweepPlan& plan = sweep.plan;
  const std::vector<CellAxis> axes = world_axes(plan);
  const bool apart = !plan.worlds.empty() && plan.cells_per_world() > 1;
  const std::size_t size = apart ? plan.cells_per_world() : plan.cells.size();
  for (const Figure figure : kCurveFigures) {
    for (std::size_t first = 0; first < std::min(plan.cells.size(), kMostWorldsDrawn * size);
         first += size) {
      const auto ranked = std::span(sweep.ranking).subspan(first, size);
      const Settings& settings = plan.cells[first];
      const bool one_limit = std::all_of(ranked.begin(), ranked.end(), [&](std::size_t cell) {
        return plan.cells[cell].max_steps == settings.max_steps;
      });
      const World* own = apart                 ? plan.worlds[first / size].get()
                         : plan.worlds.empty() ? world
                                               : nullptr;
      Chart chart = curve_chart(figure);
      chart.optimum = figure == kTrainingSuccess && one_limit ? success_optimum(own, settings)
                                                              : draw.optimum(figure, ranked);
      if (apart) chart.title += ": " + clipped(world_label(axes, first));
      charts.push_back({curve_name(figure) + (apart ? fmt::format("-{}", first / size) : ""),
                        draw.curves(chart, figure, ranked)});
    }
  }
  std::erase_if(charts, [](const Picture& chart) { return chart.svg.empty(); });
  return charts;
}

}  // namespace qtab::report
