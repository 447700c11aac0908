#pragma once

#include "qtab/run/run.h"

namespace qtab {

inline constexpr std::size_t kMaxCells = 100'000;
inline constexpr std::uint64_t kMaxSweepRuns = 10'000'000'000;
inline constexpr std::uint64_t kMaxCheckpoints = 1'000;
inline constexpr std::uint64_t kMaxCurvePoints = 1'000'000;
inline constexpr std::uint64_t kMaxThreads = 1'024;

struct Axis {
  std::string setting;
  std::vector<std::string> values;
};

/// The cross product, in the order of `all_settings()` with the last changing fastest.
std::vector<Settings> cross_product(const std::vector<Axis>& axes);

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

  std::uint64_t total_runs() const { return cells.size() * runs; }
  Settings settings_of(std::uint64_t index) const;
};

/// Checks a plan, and resolves its cells' defaults. Throws `InputError`.
SweepPlan resolve(SweepPlan plan, const Outline& world);

/// The settings whose values differ between cells.
std::vector<const Setting*> varying_settings(std::span<const Settings> cells);

/// How many checkpoints a cell has, and where the one numbered `point` from 0 falls. They count
/// episodes if the cell has such a budget, else steps.
std::uint64_t checkpoint_count(const SweepPlan& plan, const Settings& cell);
std::uint64_t checkpoint_at(const SweepPlan& plan, const Settings& cell, std::uint64_t point);

/// What was measured of one run. The readings' `optimal` is left for the summary to fill in.
struct RunResult {
  std::uint64_t index = 0;
  Reading end = {};
  std::vector<Reading> curve = {};  ///< At each checkpoint. Of `greedy` they have the value alone.
};

}  // namespace qtab
