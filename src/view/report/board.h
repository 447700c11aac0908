#pragma once

#include <array>

#include "qtab/run/trace.h"
#include "view/report/layout.h"
#include "view/report/scene.h"

namespace qtab::report {

/// A table at one moment.
struct Sight {
  std::span<const double> q;
  std::span<const double> visits = {};
  std::span<const Action> policy = {};  ///< Empty for the table's greedy policy.
};

/// What colours the states: their values, those less the exact ones, visits, or each action's
/// value.
enum View { kValueView, kErrorView, kVisitView, kActionView };

/// A world's picture. Painting puts a table into a scene; drawing gives markup that shows it.
class Board {
 public:
  /// The colour scales cover `last` and `exact`, which may be empty, and then stay as they are.
  Board(const World& world, const Sight& last, std::span<const double> exact);

  bool offers(View view) const;
  /// Whether `paint_state` changes colours too, as it does on all but large maps.
  bool follows_steps() const { return layout_.block == 0; }

  void paint(Scene& scene, const Sight& sight) const;
  void paint_state(Scene& scene, const Sight& sight, State state) const;
  /// Puts the agent where a step led, in place of the route; null takes it off.
  void paint_agent(Scene& scene, const Step* step) const;

  std::string draw(const Scene& scene, View view, std::string_view topic,
                   bool with_route = true) const;

 private:
  double figure(View view, const Sight& sight, State state) const;
  Action choice(const Sight& sight, State state) const;
  void fit_scales(const Sight& last);
  std::string bitmap(View view, const Sight& sight) const;
  void paint_route(Scene& scene, const Sight& sight) const;

  std::string draw_fills(const Scene& scene, View view) const;
  std::string draw_marks(const Scene& scene, View view) const;

  const World& world_;
  std::span<const double> exact_;
  bool has_visits_;
  std::vector<bool> acting_;
  Layout layout_;
  std::array<ColourScale, kActionView> scales_;
};

/// The slot of a state's number or colour in a view.
inline Slot view_slot(Field field, View view, State state) {
  return {field, std::size_t{state} * kActionView + view};
}

}  // namespace qtab::report
