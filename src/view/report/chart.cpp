#include "view/report/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <utility>

#include "qtab/model/model.h"
#include "qtab/view/text.h"
#include "view/report/colours.h"

namespace qtab::report {
namespace {

constexpr double kChartWidth = 540;
constexpr Point kPlotCorner = {76, kTitleHeight + 6};
constexpr Point kPlotSize = {kChartWidth - kPlotCorner.x - 26, 230};
constexpr double kAxisHeight = 54;
constexpr std::size_t kLongestTick = 16;

struct Range {
  double low;
  double high;
  bool logarithmic = false;

  double share(double value) const {
    return logarithmic ? std::log(value / low) / std::log(high / low)
                       : (value - low) / (high - low);
  }
};

/// Round numbers within a range.
std::vector<double> ticks_in(Range range, double least_step = 0) {
  std::vector<double> ticks;
  if (range.logarithmic) {
    for (int power = 0; power <= std::log10(range.high); ++power) {
      if (std::pow(10, power) >= range.low) ticks.push_back(std::pow(10, power));
    }
    return ticks;
  }
  const double rough = std::max((range.high - range.low) / 7, least_step);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double lead = rough / power;
  const double step = power * (lead > 5 ? 10 : lead > 2 ? 5 : lead > 1 ? 2 : 1);
  for (auto i = std::llround(std::ceil(range.low / step)); i * step <= range.high; ++i) {
    ticks.push_back(i * step);
  }
  return ticks;
}

std::string count_tick(double count) {
  if (count >= 1e9) return number_text(count / 1e9) + "G";
  if (count >= 1e6) return number_text(count / 1e6) + "M";
  return count >= 1e4 ? number_text(count / 1e3) + "k" : count_text(std::llround(count));
}

/// The range to show. A curve's first few values are often far off, and would flatten the rest;
/// they are then left outside it, and `cut` is set.
Range y_range(const Chart& chart, bool& cut) {
  std::vector<double> all = {chart.optimum};
  std::vector<double> settled = all;
  for (const Series& series : chart.series) {
    for (std::size_t i = 0; i < series.items.size(); ++i) {
      const Estimate& y = series.items[i].y;
      all.insert(all.end(), {y.mean, y.low, y.high});
      if (i >= series.items.size() / 12) settled.insert(settled.end(), {y.mean, y.low, y.high});
    }
  }
  const ColourScale whole = scale_over(all);
  const ColourScale late = scale_over(settled);
  const double late_span = late.high - late.low;
  const bool over_time = chart.categories.empty() && !chart.any_numbers;
  cut = over_time && !chart.shares && late_span > 0.05 * std::abs(late.high) &&
        whole.high - whole.low > 5 * late_span;
  Range range = {whole.low, whole.high};
  if (cut) {
    range = {std::max(whole.low, late.low - late_span),
             std::min(whole.high, late.high + late_span)};
  }
  if (over_time && range.low > 0) range.low = 0;
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  const bool flat = range.high - range.low <= 1e-6 * size + 1e-300;
  if (flat && size < 1e-300) return {-0.05, 1.05};
  const double margin = flat ? size / 2 : (range.high - range.low) / 20;
  return {range.low - margin, range.high + margin};
}

std::string axis_titles(Point corner, Point size, std::string_view x_label,
                        std::string_view y_label) {
  return label({corner.x + size.x / 2, corner.y + size.y + 38}, "plain middle", x_label) +
         fmt::format(R"~(<g transform="translate(16 {:.1f}) rotate(-90)">{}</g>)~",
                     corner.y + size.y / 2, label({0, 0}, "plain middle", y_label));
}

double widest_label(const std::vector<std::string>& names) {
  double widest = 0;
  for (const auto& name : names)
    widest = std::max(widest, label_width(clipped(name, kLongestTick)));
  return widest;
}

/// Labels under equal columns: as many as fit.
std::string column_labels(const std::vector<std::string>& names, Point corner, double width) {
  const double pitch = width / names.size();
  const auto stride = static_cast<std::size_t>(std::ceil((widest_label(names) + 6) / pitch));
  // Words cannot be guessed from their neighbours as numbers can, so a few take turns on two lines.
  const bool staggered = stride > 1 && stride <= 3 && names.size() <= 10;
  std::string markup;
  for (std::size_t i = 0; i < names.size(); i += staggered ? 1 : stride) {
    markup +=
        label({corner.x + (i + 0.5) * pitch, corner.y + (staggered ? 9 + 13 * (i % 2) : 15)},
              staggered ? "faint middle small" : "faint middle", clipped(names[i], kLongestTick));
  }
  return markup;
}

/// In the plot's own units.
std::string draw_series(const Chart& chart, const Series& series, Range xs, Range ys) {
  const bool bars = !chart.categories.empty();
  const auto place = [&](double x, double y) {
    return fmt::format("{:.1f} {:.1f}", xs.share(x) * kPlotSize.x,
                       std::clamp(1 - ys.share(y), -1e3, 1e3) * kPlotSize.y);
  };
  std::string line;
  std::string dots;
  std::string whiskers;
  std::string upper;
  std::string lower;
  bool joined = false;
  for (const auto& [x, y] : series.items) {
    const bool was_joined = std::exchange(joined, std::isfinite(y.mean));
    if (!joined) continue;
    line += (was_joined ? " " : "M") + place(x, y.mean);
    if (bars || series.items.size() <= 30) dots += 'M' + place(x, y.mean) + "h0";
    if (!std::isfinite(y.high - y.low)) continue;
    whiskers += fmt::format("M{}m-4 0h8m-4 0L{}m-4 0h8", place(x, y.low), place(x, y.high));
    upper += ' ' + place(x, y.high);
    lower.insert(0, ' ' + place(x, y.low));
  }
  const std::string interval = upper.empty() ? ""
                               : bars        ? path("whiskers", whiskers)
                                             : path("band", 'M' + upper + lower + 'z');
  // A line between words would suggest an order that they lack.
  const bool ordered =
      std::any_of(chart.categories.begin(), chart.categories.end(),
                  [](const std::string& name) { return std::isdigit(name.back()) != 0; });
  if (bars) return interval + (ordered ? path("line link", line) : "") + path("dots", dots);
  return interval + path("line", line) + path("dots", dots);
}

/// Flows the series' names under the plot, from `y` on, and moves `y` below them.
std::string draw_key(const Chart& chart, double& y) {
  std::string markup;
  double x = kPlotCorner.x;
  const auto add = [&](std::string_view group, std::string_view line, const std::string& name) {
    const double width = 46 + label_width(name);
    if (x > kPlotCorner.x && x + width > kChartWidth) x = kPlotCorner.x, y += 20;
    markup += element("g", group, path(line, fmt::format("M{:.1f} {:.1f}h24", x, y + 6))) +
              label({x + 30, y + 6}, "plain", name);
    x += width;
  };
  for (std::size_t i = 0; i < chart.series.size(); ++i) {
    const std::string& name = chart.series[i].name;
    if (!name.empty()) add(fmt::format("series{}", i), "line", clipped(name, 62));
  }
  if (std::isfinite(chart.optimum)) {
    add("", "optimum",
        "optimum " + (chart.shares ? percent_text(chart.optimum) : number_text(chart.optimum)));
  }
  if (!markup.empty()) y += 24;
  return markup;
}

/// Paul Tol's light colours, which carry dark text and read without colour vision.
constexpr std::array<Colour, kMostCategories> kCategoryColours = {
    0x77aadd, 0xee8866, 0xeedd88, 0x44bb99, 0xffaabb,
    0x99ddff, 0xbbcc33, 0xaaaa00, 0xb89fd8, 0x999999};

/// Flows from `y` on, and moves it to the last line.
std::string category_key(const std::vector<std::string>& names, double left, double& y) {
  std::string markup;
  double x = left;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string name = clipped(names[i], 30);
    const double width = 34 + label_width(name);
    if (x > left && x + width > kChartWidth) x = left, y += 20;
    markup += box({x, y}, {14, 14}, fmt::format(R"(fill="{}")", colour_text(kCategoryColours[i]))) +
              label({x + 19, y + 7}, "plain", name);
    x += width;
  }
  return markup;
}

}  // namespace

std::string draw_chart(const Chart& chart) {
  const bool bars = !chart.categories.empty();
  double last_x = kForbidden;
  for (const Series& series : chart.series) {
    for (const auto& [x, y] : series.items) {
      if (std::isfinite(y.mean)) last_x = std::max(last_x, x);
    }
  }
  if (last_x == kForbidden) return "";
  bool cut = false;
  const Range ys = y_range(chart, cut);
  const double first_x =
      chart.logarithmic || chart.any_numbers ? chart.series.front().items.front().x : 0;
  const double margin = last_x > first_x ? (last_x - first_x) / 40 : 1 + std::abs(last_x);
  const Range xs = bars ? Range{-0.5, chart.categories.size() - 0.5}
                   : chart.any_numbers
                       ? Range{first_x - margin, last_x + margin}
                       : Range{first_x, 1.01 * std::max(last_x, 1.0), chart.logarithmic};
  const auto height_of = [&](double y) { return kPlotSize.y * (1 - ys.share(y)); };
  const double bottom = kPlotCorner.y + kPlotSize.y;

  std::string markup;
  std::string plot;
  for (const double y : ticks_in(ys)) {
    plot += path("rule", fmt::format("M0 {:.1f}h{}", height_of(y), kPlotSize.x));
    markup += label({kPlotCorner.x - 8, kPlotCorner.y + height_of(y)}, "faint end",
                    chart.shares ? number_text(100 * y, 6) + '%' : number_text(y, 7));
  }
  std::string axis = fmt::format("M{} {}h{}", kPlotCorner.x, bottom, kPlotSize.x);
  if (bars) markup += column_labels(chart.categories, {kPlotCorner.x, bottom}, kPlotSize.x);
  for (const double x : bars ? std::vector<double>()
                             : ticks_in(xs, xs.high - xs.low > 2 || !chart.any_numbers ? 1 : 0)) {
    const double across = kPlotCorner.x + xs.share(x) * kPlotSize.x;
    axis += fmt::format("M{:.1f} {}v5", across, bottom);
    markup += label({across, bottom + 16}, "faint middle",
                    chart.any_numbers ? number_text(x, 7) : count_tick(x));
  }
  if (std::isfinite(chart.optimum)) {
    plot += path("optimum", fmt::format("M0 {:.1f}h{}", height_of(chart.optimum), kPlotSize.x));
  }
  for (std::size_t i = chart.series.size(); i-- > 0;) {
    plot += element("g", fmt::format("series{}", i), draw_series(chart, chart.series[i], xs, ys));
  }
  markup += fmt::format(R"(<svg x="{}" y="{}" width="{}" height="{}">{}</svg>)", kPlotCorner.x,
                        kPlotCorner.y, kPlotSize.x, kPlotSize.y, plot) +
            path("axis", axis) + axis_titles(kPlotCorner, kPlotSize, chart.x_label, chart.y_label);
  if (cut) {
    markup += label({kPlotCorner.x + kPlotSize.x, kPlotCorner.y - 6}, "faint end small",
                    "the first values are off the scale");
  }
  double height = bottom + kAxisHeight;
  markup += draw_key(chart, height);
  return drawing({kChartWidth, height}, chart.title, markup);
}

std::string draw_heat_map(const HeatMap& map) {
  const auto finite = [](double value) { return std::isfinite(value); };
  if (std::none_of(map.values.begin(), map.values.end(), finite)) return "";
  const Point corner = {std::max(kPlotCorner.x, 42 + widest_label(map.rows)), kPlotCorner.y};
  const Point size = {kChartWidth - corner.x - 26,
                      map.rows == std::vector<std::string>{""}
                          ? 60
                          : std::clamp(24.0 * map.rows.size(), 210.0, 420.0)};
  const Point cell = {size.x / map.columns.size(), size.y / map.rows.size()};
  const auto text_of = map.shares ? percent_text : brief_number;
  ColourScale scale = scale_over(map.values);
  // Chance alone spreads values over about twice their noise, and should leave them looking alike.
  const double spare = std::max(20 * map.noise - (scale.high - scale.low), 0.0);
  const double lowest =
      scale.low < 0 ? scale.low - spare / 2 : std::max(scale.low - spare / 2, 0.0);
  scale.high += spare - (scale.low - lowest);
  scale.low = lowest;
  if (map.shares && scale.high > 1 && scale_over(map.values).high <= 1) {
    scale.low = std::max(scale.low - (scale.high - 1), 0.0);
    scale.high = 1;
  }
  std::string markup;
  std::string ring;
  const double room_for_names = widest_label(map.categories) + 4;
  for (std::size_t i = 0; i < map.values.size(); ++i) {
    const std::size_t row = i / map.columns.size();
    const std::size_t column = i % map.columns.size();
    const Point at = {corner.x + column * cell.x, corner.y + size.y - (row + 1) * cell.y};
    const bool named = !map.categories.empty() && finite(map.values[i]);
    const std::size_t category = named ? static_cast<std::size_t>(map.values[i]) : 0;
    markup += box(
        at, cell,
        fmt::format(R"(class="{}" fill="{}")", std::min(cell.x, cell.y) < 6 ? "seamless" : "part",
                    named ? colour_text(kCategoryColours[category]) : scale.fill(map.values[i])));
    if (i == map.best) ring = box(at, cell, R"(class="best")");
    const std::string text =
        named ? clipped(map.categories[category], kLongestTick) : text_of(map.values[i]);
    if (cell.x >= (named ? room_for_names : 40) && cell.y >= 16) {
      markup += label({at.x + cell.x / 2, at.y + cell.y / 2}, "mark sized", text);
    }
    if (column == 0 && row % static_cast<std::size_t>(std::ceil(16 / cell.y)) == 0) {
      markup +=
          label({at.x - 8, at.y + cell.y / 2}, "faint end", clipped(map.rows[row], kLongestTick));
    }
  }
  double foot = corner.y + size.y + kAxisHeight;
  const std::string legend = map.categories.empty()
                                 ? scale.legend({corner.x, foot}, map.value_label, text_of)
                                 : category_key(map.categories, corner.x, foot);
  markup += ring + column_labels(map.columns, {corner.x, corner.y + size.y}, size.x) +
            axis_titles(corner, size, map.x_label, map.y_label) + legend;
  return drawing({kChartWidth, foot + ColourScale::kLegendHeight}, map.title, markup);
}

}  // namespace qtab::report
