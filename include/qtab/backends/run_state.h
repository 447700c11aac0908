#pragma once

#include <any>
#include <functional>
#include <vector>

#include "qtab/backends/table.h"
#include "qtab/learn/detail/progress.h"
#include "qtab/learn/events.h"

namespace qtab {

struct NamedArrays;

/// The defaults that a survey chose; see `qtab/run/survey.h`.
struct SurveyFindings {
  double q_init;
  double alpha_visits;
  double alpha_power;

  static void fields(auto visit, auto& self) {
    visit("q_init", self.q_init);
    visit("alpha_visits", self.alpha_visits);
    visit("alpha_power", self.alpha_power);
  }
};

/// Everything that a run has learned and needs to go on.
struct RunState {
  Progress<Scalar> progress{};
  Table table;
  std::vector<double> visits;    ///< How often each pair has been updated from a real step.
  std::vector<Table> estimates;  ///< A rule's estimates, which `table` combines, or own tables.
  std::any memory;               ///< The algorithm's `Memory`, if it has one.
  std::optional<SurveyFindings> survey = {};
  std::vector<double> rule_values = {};  ///< Room for a user's rule to work in; not saved.
};

LoopFlags loop_flags_of(const Settings& settings, std::optional<StateAction> watched = {},
                        const std::optional<SurveyFindings>& survey = {});
/// Needs `settings.max_steps`.
Hyperparameters<Scalar> hyperparameters_of(const Settings& settings,
                                           const std::optional<SurveyFindings>& survey = {});
Progress<Scalar> first_progress(const Settings& settings);
RunState first_state(const Settings& settings, std::size_t actions, std::vector<double> values);

/// `Table::restrict` on every table. Throws `InputError` if the mask has the wrong size.
void restrict_actions(RunState& run, State state, std::span<const std::uint8_t> allowed);

/// Gives every table a further state, with this value. Throws `InputError` past the limits.
void add_state(RunState& run, Algorithm algorithm, double value);

/// Drops an unfinished episode: its steps, its traces and the action picked to go on with it.
void abandon_episode(RunState& run, Algorithm algorithm);

void save_memory(const RunState& run, Algorithm algorithm, NamedArrays& arrays);
/// Needs `run.table`. Throws `InputError` if the arrays are damaged.
void load_memory(RunState& run, Algorithm algorithm, NamedArrays& arrays);

/// What to do next with a single run: go on with these settings until `pause`.
struct StepRequest {
  const Settings& settings;
  Pause pause;
  std::optional<StateAction> watched = {};
  Observer* observer = nullptr;
  const double* regrets = nullptr;  ///< See `LoopFlags`.
};

/// Takes a single run's steps in some world.
using Stepper = std::function<void(RunState&, const StepRequest&)>;

}  // namespace qtab
