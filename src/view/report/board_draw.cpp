#include <fmt/format.h>

#include <algorithm>

#include "qtab/view/text.h"
#include "qtab/view/valuation_text.h"
#include "view/report/board.h"

namespace qtab::report {
namespace {

constexpr Point kBoardCorner = {42, kTitleHeight + 22};
constexpr double kNarrowestBoard = 400;
constexpr std::array kLegendTitles = {"state value", "learned − {} value", "visits",
                                      "action value"};

std::string whole_number(double count) { return count_text(std::llround(count)); }

std::string moved(Point to, std::string_view markup) {
  return fmt::format(R"~(<g transform="translate({:.5g} {:.5g})">{}</g>)~", to.x, to.y, markup);
}

/// Four wedges can show the moves along rows and columns; any others need nine squares.
bool fits_wedges(const GridLayout& grid) {
  return std::all_of(grid.moves.begin(), grid.moves.end(),
                     [](Direction move) { return (move.rows == 0) != (move.columns == 0); });
}

/// Each action's value on its own side of a cell, whose centre is the origin.
std::string action_parts(const Scene& scene, const World& world, State state, double side) {
  const bool wedges = fits_wedges(*world.grid);
  std::string shapes;
  std::string numbers;
  for (Action action = 0; action < std::ssize(world.grid->moves); ++action) {
    const std::size_t pair = world.model.pair(state, action);
    const double x = std::clamp(world.grid->moves[action].columns, -1, 1) * side;
    const double y = std::clamp(world.grid->moves[action].rows, -1, 1) * side;
    const std::string outline = wedges
                                    ? fmt::format("M0 0 {:.4g} {:.4g} {:.4g} {:.4g}z", (x + y) / 2,
                                                  (y + x) / 2, (x - y) / 2, (y - x) / 2)
                                    : fmt::format("M{0:.4g} {1:.4g}h{2:.4g}v{2:.4g}h-{2:.4g}z",
                                                  x / 3 - side / 6, y / 3 - side / 6, side / 3);
    shapes += fmt::format(R"(<path class="part" d="{}" {}/>)", outline,
                          scene.attribute("fill", {Field::kQFill, pair}));
    numbers += scene.text(
        "text",
        fmt::format(R"(class="mark" x="{:.3g}" y="{:.3g}" dy=".35em" font-size="{:.3g}")",
                    x * (wedges ? 0.27 : 0.333), y * 0.34, side * (wedges ? 0.135 : 0.115)),
        {Field::kBriefQ, pair});
  }
  return shapes + numbers + box({-side / 2, -side / 2}, {side, side}, R"(class="frame")");
}

}  // namespace

std::string Board::draw_fills(const Scene& scene, View view) const {
  if (!follows_steps()) {
    // The last blocks may reach past the map's edge, and the inner drawing cuts them off.
    const auto padded = [block = layout_.block](std::size_t cells) {
      return (cells + block - 1) / block * block;
    };
    return fmt::format(
        R"(<svg width="{:.5g}" height="{:.5g}"><image width="{:.5g}" height="{:.5g}" )"
        R"(preserveAspectRatio="none" {}/></svg>)",
        layout_.size.x, layout_.size.y, padded(world_.grid->columns) * layout_.cell.x,
        padded(world_.grid->rows) * layout_.cell.y,
        scene.attribute("href", {Field::kBitmap, view}));
  }
  std::string markup;
  for (const State state : layout_.states) {
    const Point at = *layout_.centre(state);
    markup += view == kActionView
                  ? moved(at, action_parts(scene, world_, state, layout_.cell.x))
                  : box({at.x - layout_.cell.x / 2, at.y - layout_.cell.y / 2}, layout_.cell,
                        fmt::format(R"(class="cell" rx="{}" {})", layout_.rounding,
                                    scene.attribute("fill", view_slot(Field::kFill, view, state))));
  }
  return markup;
}

std::string Board::draw_marks(const Scene& scene, View view) const {
  const bool on_cells = layout_.rounding == 0;
  const double pen = on_cells ? std::clamp(layout_.cell.x / 28, 1.2, 3.5) : 1.8;
  std::string markup = fmt::format(R"(<path class="route" stroke-width="{:.3g}" {}/>)",
                                   std::max(layout_.cell.x / 6, layout_.states.empty() ? 2.6 : 5),
                                   scene.attribute("d", {Field::kRoute}));
  for (const State state : layout_.states) {
    std::string marks = fmt::format(R"(<path class="{}" {}/>)", on_cells ? "arrow" : "edge",
                                    scene.attribute("d", {Field::kArrow, state}));
    if (!world_.grid)
      marks += scene.text("text", R"(class="mark" dy=".35em")", {Field::kSign, state});
    if (layout_.number_y) {
      marks += scene.text("text",
                          fmt::format(R"(class="mark" y="{:.3g}" dy=".35em")", *layout_.number_y),
                          view_slot(Field::kNumber, view, state));
    }
    markup += moved(*layout_.centre(state), marks);
  }
  // A thin route needs an edge to stand out from every colour.
  const bool thin = layout_.states.empty();
  if (thin)
    markup.insert(
        0, fmt::format(R"(<path class="casing" {}/>)", scene.attribute("d", {Field::kRoute})));
  return fmt::format(R"(<g class="{}" stroke-width="{:.3g}" font-size="{:.3g}">{}</g>)",
                     thin ? "marks fine" : "marks", pen, layout_.font, markup);
}

std::string Board::draw(const Scene& scene, View view, std::string_view topic,
                        bool with_route) const {
  const double width = std::max(layout_.size.x, kNarrowestBoard);
  const double foot = layout_.size.y + 26;
  const double words = foot + ColourScale::kLegendHeight + 4;
  std::string markup = layout_.under + draw_fills(scene, view);
  if (view != kActionView) markup += draw_marks(scene, view);
  markup += layout_.over +
            fmt::format(R"(<path class="agent" {}/>)", scene.attribute("d", {Field::kAgent})) +
            scales_[view == kActionView ? kValueView : view].legend(
                {0, foot}, fmt::format(fmt::runtime(kLegendTitles[view]), exactness(world_)),
                view == kVisitView ? whole_number : brief_number) +
            label({0, words + 20}, "faint", clipped(layout_.key, std::lround(width / 6)));
  const bool shows_route = with_route && view != kActionView && layout_.rounding == 0;
  if (shows_route) markup += path("route sample", fmt::format("M3 {:.5g}h18", words));
  markup += scene.text(
      "text",
      fmt::format(R"(class="plain" x="{}" y="{:.5g}" dy=".35em")", shows_route ? 32 : 0, words),
      {Field::kRouteEnd});

  return drawing({kBoardCorner.x + width + 18, kBoardCorner.y + words + 38},
                 titled(world_.name, 24, topic), moved(kBoardCorner, markup));
}

}  // namespace qtab::report
