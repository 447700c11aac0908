#pragma once

#include "qtab/sweep/plan.h"

namespace qtab {

/// Something that differs between a sweep's cells: the world, one of its options, or a setting.
struct CellAxis {
  std::string name;                 ///< With underscores.
  std::vector<std::string> values;  ///< One a cell. Those of worlds are users' text.
  const Setting* setting = nullptr;

  /// As its flag or its option is spelled.
  std::string title() const { return setting != nullptr ? setting->flag().substr(2) : name; }
};

/// What tells the plan's worlds apart; empty if it has only one.
std::vector<CellAxis> world_axes(const SweepPlan& plan);

/// Those, and then the settings that differ between the cells of a world.
std::vector<CellAxis> cell_axes(const SweepPlan& plan);

/// Such as "Garnet, states 20".
std::string world_label(std::span<const CellAxis> axes, std::size_t cell);

}  // namespace qtab
