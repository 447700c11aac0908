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
  bool any_numbers = false;  ///< Whether x is any number, and not a count from 0.
};

/// Empty if there is nothing to plot.
std::string draw_chart(const Chart& chart);

inline constexpr std::size_t kMostCategories = 10;

struct HeatMap {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::string value_label = {};
  bool shares = false;
  std::vector<std::string> columns = {};
  std::vector<std::string> rows = {};
  std::vector<double> values = {};  ///< Row after row.
  double noise = 0;  ///< About how far a value may be off. The colours span several times that.
  std::size_t best = -1;                     ///< The one to ring, if there is one of that number.
  std::vector<std::string> categories = {};  ///< If there are any, the values number these.
};

/// Empty if no value is finite.
std::string draw_heat_map(const HeatMap& map);

}  // namespace qtab::report
