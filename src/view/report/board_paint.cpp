#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "qtab/exact/effort.h"
#include "qtab/exact/paths.h"
#include "qtab/view/text.h"
#include "view/report/board.h"

namespace qtab::report {
namespace {

constexpr std::array kStateViews = {kValueView, kErrorView, kVisitView};
constexpr std::size_t kMostRoutePoints = 3000;

std::span<const double> row_of(std::span<const double> table, const Model& model, State state) {
  return table.subspan(model.pair(state, 0), model.actions());
}

double largest(std::span<const double> row) { return *std::max_element(row.begin(), row.end()); }

/// Whether there is a choice to make, and nothing yet to make it by.
bool undecided(std::span<const double> row) {
  const auto best = std::count(row.begin(), row.end(), largest(row));
  return best > 1 && best + std::count(row.begin(), row.end(), kForbidden) == std::ssize(row);
}

/// Discounting over long ways leaves most values near 0, where a linear scale shows nothing.
ColourScale value_scale(std::vector<double> values) {
  ColourScale scale = scale_over(values);
  std::erase_if(values, [](double value) { return !(value > 0); });
  const auto faint = std::count_if(values.begin(), values.end(),
                                   [&](double value) { return value < scale.high / 50; });
  if (scale.low < 0 || faint <= std::ssize(values) / 4) return scale;
  // The very least may be far below all the others.
  const auto nearly_least = values.begin() + std::ssize(values) / 50;
  std::nth_element(values.begin(), nearly_least, values.end());
  scale.low = *nearly_least;
  scale.logarithmic = true;
  return scale;
}

}  // namespace

Board::Board(const World& world, const Sight& last, std::span<const double> exact)
    : world_(world),
      exact_(exact),
      has_visits_(!last.visits.empty()),
      acting_(reachable_states(world.model)),
      layout_(world.is_taxi ? taxi_layout(acting_)
              : world.grid  ? grid_layout(world, acting_)
                            : network_layout(world, acting_)) {
  fit_scales(last);
}

bool Board::offers(View view) const {
  if (view == kErrorView) return has_visits_ && !exact_.empty();
  if (view == kVisitView) return has_visits_;
  return view == kValueView || (world_.grid && layout_.number_y);
}

double Board::figure(View view, const Sight& sight, State state) const {
  const Model& model = world_.model;
  if (view == kVisitView) {
    if (sight.visits.empty()) return kUnknown;
    const auto visits = row_of(sight.visits, model, state);
    const double total = std::accumulate(visits.begin(), visits.end(), 0.0);
    return total > 0 ? total : kUnknown;
  }
  const double value = largest(row_of(sight.q, model, state));
  return view == kErrorView ? value - largest(row_of(exact_, model, state)) : value;
}

Action Board::choice(const Sight& sight, State state) const {
  if (!sight.policy.empty()) return sight.policy[state];
  const auto row = row_of(sight.q, world_.model, state);
  return undecided(row) ? kNoAction : greedy_policy(row, row.size()).front();
}

void Board::fit_scales(const Sight& last) {
  const auto figures = [&](View view, const Sight& sight) {
    std::vector<double> all;
    for (State state = 0; offers(view) && !sight.q.empty() && state < acting_.size(); ++state) {
      if (acting_[state]) all.push_back(figure(view, sight, state));
    }
    return all;
  };
  std::vector<double> values = figures(kValueView, last);
  for (const double value : figures(kValueView, {exact_})) values.push_back(value);
  const ColourScale& value = scales_[kValueView] = value_scale(std::move(values));
  const ColourScale errors = scale_over(figures(kErrorView, last));
  // Errors that no longer matter should look like none.
  const double widest = std::max({-errors.low, errors.high, (value.high - value.low) / 20});
  scales_[kErrorView] = {Ramp::kError, -widest, widest};
  scales_[kVisitView] = {Ramp::kCount, 1, scale_over(figures(kVisitView, last)).high, true};
}

std::string Board::bitmap(View view, const Sight& sight) const {
  const GridLayout& grid = *world_.grid;
  const std::size_t block = layout_.block;
  std::vector<Colour> pixels;
  for (std::size_t top = 0; top < grid.rows; top += block) {
    for (std::size_t left = 0; left < grid.columns; left += block) {
      double sum = 0;
      std::size_t count = 0;
      for (std::size_t row = top; row < std::min(top + block, grid.rows); ++row) {
        for (std::size_t column = left; column < std::min(left + block, grid.columns); ++column) {
          const State state = row * grid.columns + column;
          if (!acting_[state]) continue;
          const double value = figure(view, sight, state);
          sum += std::isnan(value) ? 0 : value;
          ++count;
        }
      }
      const bool unvisited = view == kVisitView && sum == 0;
      pixels.push_back(count == 0  ? tile_colour(grid.tile(top * grid.columns + left).role)
                       : unvisited ? kBlank
                                   : scales_[view].colour(sum / count));
    }
  }
  return png_uri(pixels, (grid.columns + block - 1) / block);
}

void Board::paint_route(Scene& scene, const Sight& sight) const {
  const Model& model = world_.model;
  const Route route = sight.policy.empty()
                          ? typical_route(model, greedy_policy(sight.q, model.actions()))
                          : typical_route(model, sight.policy);
  const std::vector<State>& states = route.states;
  const std::size_t stride = states.size() / kMostRoutePoints + 1;
  std::string outline;
  bool joined = false;
  for (std::size_t i = 0, from = 0; from + 1 < states.size(); from = i) {
    i = std::min(from + stride, states.size() - 1);
    if (!layout_.joins(states[from], states[i])) {
      joined = false;
      continue;
    }
    const Point start = *layout_.centre(states[from]);
    const Point end = *layout_.centre(states[i]);
    if (!std::exchange(joined, true)) outline += fmt::format("M{:.4g} {:.4g}", start.x, start.y);
    outline += fmt::format(" {:.4g} {:.4g}", end.x, end.y);
  }
  scene.set({Field::kRoute}, outline);
  scene.set({Field::kRouteEnd},
            fmt::format("{}{} {} {}",
                        route.chance > 1 - 1e-9
                            ? "The route"
                            : "This route (chance " + percent_text(route.chance) + ")",
                        model.starts().size() > 1 ? " from one start" : "",
                        route.end == Route::End::kGoal    ? "reaches a goal in"
                        : route.end == Route::End::kEnded ? "ends after"
                                                          : "repeats after",
                        counted(states.size() - 1, "step")));
}

void Board::paint(Scene& scene, const Sight& sight) const {
  for (const State state : layout_.states) paint_state(scene, sight, state);
  for (const View view : kStateViews) {
    if (!follows_steps() && offers(view)) scene.set({Field::kBitmap, view}, bitmap(view, sight));
  }
  paint_route(scene, sight);
  paint_agent(scene, nullptr);
}

void Board::paint_state(Scene& scene, const Sight& sight, State state) const {
  if (!std::binary_search(layout_.states.begin(), layout_.states.end(), state)) return;
  const Action action = choice(sight, state);
  const bool chosen = action != kNoAction;
  const std::string dot = layout_.rounding > 0 ? "" : arrow_outline({0, 0}, 0);
  scene.set({Field::kArrow, state}, chosen ? layout_.arrow(state, action) : dot);
  scene.set({Field::kSign, state}, chosen ? layout_.sign(action) : "");
  for (const View view : kStateViews) {
    if (!follows_steps() || !offers(view)) continue;
    const double value = figure(view, sight, state);
    scene.set(view_slot(Field::kFill, view, state), scales_[view].fill(value));
    if (layout_.number_y) scene.set(view_slot(Field::kNumber, view, state), brief_number(value));
  }
  for (std::size_t i = 0; offers(kActionView) && i < world_.model.actions(); ++i) {
    const std::size_t pair = world_.model.pair(state, 0) + i;
    const double value = world_.model.outcomes(pair).empty() ? kUnknown : sight.q[pair];
    scene.set({Field::kQFill, pair}, scales_[kValueView].fill(value));
    scene.set({Field::kBriefQ, pair}, brief_number(value));
  }
}

void Board::paint_agent(Scene& scene, const Step* step) const {
  std::string outline;
  if (const auto to = step != nullptr ? layout_.centre(step->next) : std::nullopt) {
    const double radius = std::max(6.0, layout_.cell.y * (layout_.rounding > 0 ? 0.55 : 0.25));
    outline =
        fmt::format("M{0:.4g} {1:.4g}a{2:.3g} {2:.3g} 0 1 0 .1 0z", to->x, to->y - radius, radius);
    if (step->next != step->state && layout_.joins(step->state, step->next)) {
      const Point from = *layout_.centre(step->state);
      const double rest = 1 - radius / std::hypot(to->x - from.x, to->y - from.y);
      outline += fmt::format("M{:.4g} {:.4g}l{:.3g} {:.3g}", from.x, from.y,
                             std::max(rest, 0.0) * (to->x - from.x),
                             std::max(rest, 0.0) * (to->y - from.y));
    }
  }
  scene.set({Field::kAgent}, outline);
  if (step == nullptr) return;
  scene.set({Field::kRoute}, "");
  scene.set({Field::kRouteEnd}, "The route shows between episodes");
}

}  // namespace qtab::report
