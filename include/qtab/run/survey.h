#pragma once

// A simulator does not say how large its rewards are or how far away, and the defaults need both.
// So a run whose step size and first value are left to them opens with a survey: it heads for the
// moves that it has tried least, whatever they pay, and then learns as in a world with a model.

#include "qtab/backends/run_state.h"

namespace qtab {

/// Whether the run has a survey still to make.
inline bool needs_survey(const RunState& run, const Settings& resolved_settings) {
  return !resolved_settings.q_init && !resolved_settings.alpha_visits && !run.survey;
}

/// Takes the survey's steps with `step` and `reset`, which must keep the run's masks up to date,
/// and all later ones with `then`.
Stepper after_survey(const RunState& run, const Settings& settings,
                     std::function<Transition(Action)> step, std::function<State()> reset,
                     Stepper then);

}  // namespace qtab
