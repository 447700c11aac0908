#include "qtab/sweep/run_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace qtab {

void RunTable::add(std::uint64_t index, const FigureValues& figures) {
  indices_.push_back(index);
  for (const Figure figure : kept_) values_.push_back(figures[figure]);
}

FigureValues RunTable::row(std::size_t number) const {
  FigureValues figures{};
  figures.fill(kUnknown);
  auto value = values_.begin() + number * kept_.size();
  for (const Figure figure : kept_) figures[figure] = *value++;
  return figures;
}

void RunTable::as_added(const Visit& visit) const {
  for (std::size_t number = 0; number < size(); ++number) visit(indices_[number], row(number));
}

void RunTable::by_index(const Visit& visit) const {
  std::vector<std::size_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return indices_[a] < indices_[b]; });
  for (const std::size_t number : order) visit(indices_[number], row(number));
}

Estimate compare(const SweepPlan& plan, const RunTable& runs, std::size_t cell, std::size_t other,
                 std::string_view figure) {
  const Figure compared = runs.keeps(find_figure(figure))
                              ? find_figure(figure)
                              : find_run_figure("figure to compare", figure);
  if (std::max(cell, other) >= plan.cells.size()) {
    throw InputError(fmt::format("the cells are numbered from 0 to {}, so there is no {}",
                                 plan.cells.size() - 1, std::max(cell, other)));
  }
  const auto by_seed = [&](std::size_t wanted) {
    std::map<std::uint64_t, double> values;
    runs.as_added([&](std::uint64_t index, const FigureValues& figures) {
      if (index / plan.runs == wanted) values[plan.seed_of(index)] = figures[compared];
    });
    return values;
  };
  auto theirs = by_seed(other);
  Sample differences;
  bool paired = false;
  for (const auto& [seed, value] : by_seed(cell)) {
    if (!theirs.contains(seed)) continue;
    differences.add(value - theirs[seed]);
    paired = true;
  }
  if (paired) return differences.estimate();
  throw InputError(fmt::format("cells {} and {} have no seed in common", cell, other));
}

}  // namespace qtab
