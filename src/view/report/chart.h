#pragma once

#include "qtab/exact/effort.h"
#include "qtab/run/statistics.h"
#include "view/report/markup.h"

namespace qtab::report {

struct Series {
  struct Item {
    double x;
    Estimate y;  ///< Left out unless its mean is finite.
  };
  std::string name;
  std::vector<Item> items;
};

/// As many series as have colours and dashes that can be told apart.
inline constexpr std::size_t kMostSeries = 6;

struct Chart {
  std::string title;
  std::string x_label;
  std::string y_label;
  bool shares = false;  ///< The values are shown as percentages.
  std::vector<Series> series = {};
  double optimum = kUnknown;
  bool logarithmic = false;  ///< Of x.
  /// If there are any, x numbers these from 0, and intervals are bars in place of bands.
  std::vector<std::string> categories = {};
};

/// Empty if there is nothing to plot.
std::string draw_chart(const Chart& chart);

struct HeatMap {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::string value_label;
  bool shares;
  std::vector<std::string> columns;
  std::vector<std::string> rows;
  std::vector<double> values;  ///< Row after row.
  double noise;      ///< About how far a value may be off. The colours span several times that.
  std::size_t best;  ///< The one to ring, if there is one of that number.
};

/// Empty if no value is finite.
std::string draw_heat_map(const HeatMap& map);

}  // namespace qtab::report
