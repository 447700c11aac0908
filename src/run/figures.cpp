#include "qtab/run/figures.h"

#include <algorithm>
#include <vector>

namespace qtab {
namespace {

static_assert(std::all_of(kFigures.begin(), kFigures.end(),
                          [](const FigureInfo& info) {
                            return info.name.starts_with(info.group());
                          }),
              "a training figure is named training_..., and a greedy one greedy_...");

std::vector<Figure> figures_where(bool (*wanted)(const FigureInfo&)) {
  std::vector<Figure> figures;
  for (Figure figure = 0; figure < kFigureCount; ++figure) {
    if (wanted(kFigures[figure])) figures.push_back(figure);
  }
  return figures;
}

}  // namespace

std::span<const Figure> run_figures() {
  static const std::vector<Figure> figures =
      figures_where([](const FigureInfo& info) { return info.kind != FigureInfo::kCurveOnly; });
  return figures;
}

std::span<const Figure> curve_figures() {
  static const std::vector<Figure> figures =
      figures_where([](const FigureInfo& info) { return !info.curve_title.empty(); });
  return figures;
}

FigureValues figures_of(const Reading& reading) {
  FigureValues values{};
  for (Figure figure = 0; figure < kFigureCount; ++figure) {
    values[figure] = kFigures[figure].take(reading);
  }
  return values;
}

}  // namespace qtab
