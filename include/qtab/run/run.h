#pragma once

#include <memory>
#include <span>

#include "qtab/backends/run_state.h"
#include "qtab/run/defaults.h"
#include "qtab/run/figures.h"
#include "qtab/run/setting_table.h"
#include "qtab/worlds/world.h"

namespace qtab {

/// Episodes `first` to `last`, counted from 1.
struct Window {
  std::uint64_t first;
  std::uint64_t last;
};

/// From "FIRST:LAST" or a single number; either end may be left out. Throws `InputError`.
Window parse_window(const Message& what, std::string_view text);

/// Throws `InputError` if no episode of the window can come within the budget.
void check_window(std::optional<Window> window, const Settings& settings);

/// Totals at evenly spaced episodes. The spacing doubles as needed, so it never outgrows
/// `kMostPoints`.
struct History {
  struct Point {
    RunTotals totals;
    double epsilon;  ///< For the episode that follows.

    static void fields(auto visit, auto& self) {
      RunTotals::fields(visit, self.totals);
      visit("epsilon", self.epsilon);
    }
  };
  static constexpr std::size_t kMostPoints = 512;

  std::uint64_t spacing = 1;
  std::vector<Point> points;

  std::uint64_t next_episode() const { return (points.size() + 1) * spacing; }
  /// Adds a point if the run is at `next_episode()`.
  void record(const Progress<Scalar>& progress);
};

/// One learner and all that it needs to go on.
struct Run {
  std::shared_ptr<const World> world;  ///< Null if it learns in a simulator or a user's own loop.
  Settings settings;                   ///< In effect, with the budgets counted from its start.
  RunState state;
  History history = {};
  std::vector<double> first_table = {};  ///< If it began from a table and not from `q_init`.
  std::string spaces = {};  ///< A front end's note of what rows and columns mean; saved with it.

  std::vector<std::string> state_names = {};  ///< For a run that has no world to name them.

  const std::vector<double>& q() const { return state.table.values(); }
  std::vector<Action> policy() const { return greedy_policy(q(), state.table.actions()); }
  const RunTotals& totals() const { return state.progress.totals; }
  bool names_goals() const { return world ? world->model.names_goals() : totals().successes > 0; }
  bool finished() const;
  /// With training figures that cover all its episodes.
  Reading reading() const { return reading_between({}, totals(), names_goals()); }
};

/// A run that has taken no step. `first_table`, if given, is [state][action] and replaces `q_init`.
Run start_run(std::shared_ptr<const World> world, const Settings& settings,
              std::span<const double> first_table = {});
Run start_run(const Outline& world, const Settings& settings,
              std::span<const double> first_table = {});

/// A run in a world back at its start, with the budget that takes it to where it is now.
Run rewind(const Run& run);

/// Gives a run the further work of the budgets in `given`. With none, it finishes its budget or, if
/// it has, does as much again. Throws `InputError` if any other setting would change.
void resume_with(Run& run, const Assignments& given);

Pause budget_of(const Settings& settings);

/// How much of its budget a run has used, from 0 to 1.
double share_done(const RunTotals& totals, const Settings& settings);

/// The chance that the run would now take each action while learning, [state][action].
std::vector<double> behaviour_policy(const Run& run);

/// A user's table, with `kForbidden` wherever the model allows no such action. Throws `InputError`
/// if its size is wrong, or an allowed pair's value is not finite.
std::vector<double> masked_table(const Model& model, std::span<const double> table);

/// An agent's table for another world of the same shape, where a move that it was never allowed
/// comes last. Throws `InputError` if the shapes differ.
std::vector<double> transferred_table(const Table& table, const Model& model);

/// For naming and printing a run that has no world: its shape and masks, and no dynamics.
std::shared_ptr<const World> stand_in_world(const Run& run);

}  // namespace qtab
