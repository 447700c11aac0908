#pragma once

#include "qtab/run/run.h"

namespace qtab {

inline constexpr std::size_t kMaxCells = 100'000;
inline constexpr std::uint64_t kMaxSweepRuns = 10'000'000'000;
inline constexpr std::uint64_t kMaxCheckpoints = 1'000;
inline constexpr std::uint64_t kUsualCheckpoints = 50;
inline constexpr std::uint64_t kMaxCurvePoints = 1'000'000;
inline constexpr std::uint64_t kMaxThreads = 1'024;

struct Axis {
  std::string setting;
  std::vector<std::string> values;
};

/// The cross product, in the order of `all_settings()` with the last changing fastest. With
/// chosen cells, it is that product once for each of them.
std::vector<Settings> cross_product(const std::vector<Axis>& axes,
                                    const std::vector<Assignments>& chosen = {});

/// What to run. Run `index` is in cell `index / runs`, with that cell's seed + `index % runs`.
struct SweepPlan {
  std::vector<Settings> cells;
  std::uint64_t runs = 100;
  std::optional<Window> window = {};
  std::uint64_t checkpoints = 0;  ///< Points on each cell's curves, evenly spaced in its budget.
  std::optional<StateAction> watched = {};
  double within = kGoodGap;  ///< A run that ends with a wider gap falls short.
  std::string rank_by = {};  ///< A figure's name; empty to let the cells decide.
  bool exact = false;        ///< Judge large worlds however long it takes.
  /// In a simulator, the rollouts that judge each run. Without it, see `rollouts_for`.
  std::optional<std::uint64_t> eval_episodes = {};

  /// If there are several worlds, `resolve` fills these in, and repeats the cells for each in turn.
  Worlds worlds = {};
  std::vector<std::size_t> world_of_cell = {};
  /// If only some of the runs are to be made, their indices.
  std::optional<std::vector<std::uint64_t>> chosen = {};

  std::uint64_t total_runs() const { return cells.size() * runs; }
  std::uint64_t seed_of(std::uint64_t index) const {
    return cells[index / runs].seed + index % runs;
  }
  Settings settings_of(std::uint64_t index) const;

  std::size_t world_of(std::size_t cell) const {
    return world_of_cell.empty() ? 0 : world_of_cell[cell];
  }
  std::size_t cells_per_world() const {
    return cells.size() / std::max<std::size_t>(worlds.size(), 1);
  }

  /// The cells take turns, a seed at a time, so that they can be compared before the sweep ends.
  std::uint64_t turns() const { return chosen ? chosen->size() : total_runs(); }
  std::uint64_t run_at(std::uint64_t turn) const {
    return chosen ? (*chosen)[turn] : turn % cells.size() * runs + turn / cells.size();
  }
  /// Among all the runs, chosen or not.
  std::uint64_t turn_of(std::uint64_t index) const {
    return index % runs * cells.size() + index / runs;
  }
};

/// Checks a plan, and resolves its cells' defaults. Throws `InputError`.
SweepPlan resolve(SweepPlan plan, const Outline& world);
SweepPlan resolve(const SweepPlan& plan, const Worlds& worlds);

/// A figure of a whole run, by name. Throws `InputError`, naming `what`.
Figure find_run_figure(const char* what, std::string_view name);

/// The settings whose values differ between cells.
std::vector<const Setting*> varying_settings(std::span<const Settings> cells);

/// How many checkpoints a cell has, and where the one numbered `point` from 0 falls. They count
/// episodes if the cell has such a budget, else steps.
std::uint64_t checkpoint_count(const SweepPlan& plan, const Settings& cell);
std::uint64_t checkpoint_at(const SweepPlan& plan, const Settings& cell, std::uint64_t point);

/// What was measured of one run.
struct RunResult {
  std::uint64_t index = 0;
  Reading end = {};
  std::vector<Reading> curve = {};  ///< At each checkpoint. Of `greedy` they have the value alone.
  bool own_optimum = false;  ///< Whether its world was random, so that `end` has its `optimal`.
};

/// The same as figures, which is how the CSV files hold it.
struct RunFigures {
  std::uint64_t index = 0;
  FigureValues end = {};
  std::vector<FigureValues> curve = {};
};

}  // namespace qtab
