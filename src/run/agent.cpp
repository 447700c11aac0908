#include "qtab/run/agent.h"

#include <fmt/format.h>

#include "qtab/run/simulator.h"

namespace qtab {

Agent::Agent(Run run)
    : run_(std::move(run)),
      flags_(loop_flags_of(run_.settings, {}, run_.state.survey)),
      hyper_(hyperparameters_of(run_.settings, run_.state.survey)) {
  // What it learns from here on cannot be replayed in the world that it came from.
  run_.world = nullptr;
  if (!needs_survey(run_.state, run_.settings)) return;
  // Its user's loop takes the steps, so it makes none.
  run_.settings.alpha_visits = kUsualAlphaVisits;
  if (run_.totals().steps == 0) run_.settings.q_init = run_.q().front();
}

void Agent::check_state(State state) const { check_transition({state}, run_.state.table.states()); }

void Agent::check_action(const char* what, Action action) const {
  const std::size_t actions = run_.state.table.actions();
  if (static_cast<std::size_t>(action) < actions) return;
  throw InputError(fmt::format("{} {} is not from 0 to {}", what, action, actions - 1));
}

Action Agent::act(State state, Mask mask) {
  check_state(state);
  RunState& run = run_.state;
  if (!mask.empty()) restrict_actions(run, state, mask);
  if (run.table.best(state).allowed == 0) {
    throw InputError(fmt::format("state {} allows no action", state));
  }
  std::uint64_t& picked = run.progress.next_choice;
  if (state != run.progress.state || run.table.row(state)[packed_action(picked)] == kForbidden) {
    picked = 0;
  }
  return with_algorithm(flags_.algorithm, [&]<class A>(A) {
    return Learner<A, false>(run, flags_, hyper_).act(state).action;
  });
}

void Agent::observe(State state, Action action, const Transition& transition, Mask next_mask,
                    std::optional<Action> next_action) {
  RunState& run = run_.state;
  check_state(state);
  check_transition(transition, run.table.states());
  check_action("action", action);
  if (run.table.value(state, action) == kForbidden) {
    throw InputError(fmt::format("action {} is not allowed in state {}", action, state));
  }
  if (!transition.terminated) {
    if (next_action) check_action("next action", *next_action);
    if (!next_mask.empty()) restrict_actions(run, transition.next, next_mask);
    if (run.table.best(transition.next).allowed == 0) {
      throw InputError(fmt::format("state {} allows no action", transition.next));
    }
    if (next_action && run.table.row(transition.next)[*next_action] == kForbidden) {
      throw InputError(
          fmt::format("next action {} is not allowed in state {}", *next_action, transition.next));
    }
  }
  run.progress.next_choice = 0;
  with_algorithm(flags_.algorithm, [&]<class A>(A) {
    Learner<A, false> learner(run, flags_, hyper_);
    if constexpr (HasMemory<A>) {
      // A loop that jumps elsewhere has begun a new episode without saying so.
      if (state != run.progress.state) learner.memory.forget_episode();
    }
    if constexpr (PartsOf<A>::kTraits.keeps_episode) {
      const std::uint64_t longest = longest_kept_episode(run.table.states());
      if (learner.memory.records.size() + 1 >= longest && !transition.terminated &&
          !transition.truncated) {
        throw InputError(
            fmt::format("{} keeps each episode in memory, so step {} must end it; "
                        "mark that step as truncated",
                        A::kTraits.name, longest));
      }
    }
    learner.observe({transition, state, action}, next_action);
  });
  run_.history.record(run.progress);
}

}  // namespace qtab
