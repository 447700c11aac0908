#include "qtab/model/from_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "qtab/model/builder.h"
#include "qtab/model/errors.h"
#include "qtab/model/log.h"

namespace qtab {
namespace {

void check_moves(const ModelFrame& frame, std::span<const MoveRow> moves) {
  check_size(frame.states, frame.actions);
  for (std::size_t row = 0; row < moves.size(); ++row) {
    const auto check = [&](const char* what, std::int64_t number, std::size_t count) {
      if (static_cast<std::uint64_t>(number) < count) return;
      throw InputError(
          fmt::format("row {}: {} {} is not from 0 to {}", row, what, number, count - 1));
    };
    check("state", moves[row].state, frame.states);
    check("action", moves[row].action, frame.actions);
    check("next state", moves[row].next, frame.states);
  }
}

bool pair_precedes(const MoveRow& a, const MoveRow& b) {
  return std::tie(a.state, a.action) < std::tie(b.state, b.action);
}

Model rebuilt(const Model& model, std::optional<std::uint64_t> step_limit, bool with_goals) {
  ModelBuilder builder(model.states(), model.actions());
  builder.reserve(model.outcomes().size());
  for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
    for (const Outcome outcome : model.outcomes(pair)) {
      Effect effect = model.effect(outcome);
      effect.goal &= with_goals;
      builder.add(pair / model.actions(), static_cast<Action>(pair % model.actions()), outcome.next,
                  effect);
    }
  }
  for (const Start& start : model.starts()) builder.add_start(start.state, start.probability);
  if (step_limit) builder.set_step_limit(*step_limit);
  if (with_goals) builder.name_goals();
  return std::move(builder).build();
}

bool is_whole(const ActionMatrix& matrix, std::size_t states) {
  const auto& [starts, next, probabilities, rewards] = matrix;
  return starts.size() == states + 1 && starts.front() == 0 && starts.back() == std::ssize(next) &&
         std::is_sorted(starts.begin(), starts.end()) && probabilities.size() == next.size() &&
         rewards.size() == next.size() &&
         std::all_of(next.begin(), next.end(), [&](std::uint64_t to) { return to < states; });
}

}  // namespace

Model framed(ModelBuilder&& builder, const ModelFrame& frame) {
  if (!frame.starts.empty() && frame.starts.size() != frame.states) {
    throw InputError(fmt::format("there are {} start probabilities, but {} states",
                                 frame.starts.size(), frame.states));
  }
  for (State state = 0; state < frame.starts.size(); ++state) {
    builder.add_start(state, frame.starts[state]);
  }
  if (frame.step_limit) builder.set_step_limit(*frame.step_limit);
  if (frame.names_goals) builder.name_goals();
  if (frame.ends_at_dead_ends) builder.end_at_dead_ends();
  return std::move(builder).build();
}

Model model_from_moves(const ModelFrame& frame, std::vector<MoveRow> moves) {
  check_moves(frame, moves);
  if (!std::is_sorted(moves.begin(), moves.end(), pair_precedes)) {
    std::stable_sort(moves.begin(), moves.end(), pair_precedes);
  }
  ModelBuilder builder(frame.states, frame.actions);
  builder.reserve(moves.size());
  for (const MoveRow& move : moves) builder.add(move.state, move.action, move.next, move.effect);
  return framed(std::move(builder), frame);
}

Model model_from_matrices(const ModelFrame& frame, std::span<const ActionMatrix> matrices,
                          std::span<const bool> ends, std::span<const bool> goals) {
  ModelBuilder builder(frame.states, frame.actions);
  if (matrices.size() != frame.actions || ends.size() != frame.states ||
      goals.size() != frame.states) {
    throw InputError("there must be a matrix for each action, and two flags for each state");
  }
  std::size_t outcomes = 0;
  for (std::size_t action = 0; action < frame.actions; ++action) {
    if (!is_whole(matrices[action], frame.states)) {
      throw InputError(fmt::format("the indices of action {}'s matrix do not fit it", action));
    }
    outcomes += matrices[action].next.size();
  }
  builder.reserve(outcomes);
  for (State state = 0; state < frame.states; ++state) {
    for (Action action = 0; action < std::ssize(matrices); ++action) {
      const auto& [starts, next, probabilities, rewards] = matrices[action];
      for (auto i = starts[state]; i < starts[state + 1]; ++i) {
        const bool goal = goals[next[i]];
        // Planning libraries mark an action that is not allowed so.
        if (rewards[i] == kForbidden) continue;
        builder.add(state, action, next[i],
                    {probabilities[i], rewards[i], goal || ends[next[i]], goal});
      }
    }
  }
  return framed(std::move(builder), frame);
}

EstimatedModel estimate_model(ModelFrame frame, const std::vector<MoveRow>& log,
                              std::span<const bool> truncated) {
  if (!truncated.empty() && truncated.size() != log.size()) {
    throw InputError(
        fmt::format("the log has {} steps, but {} truncation flags", log.size(), truncated.size()));
  }
  check_moves(frame, log);
  Log steps;
  for (const auto& [state, action, next, effect] : log) {
    steps.steps.push_back({State(state), Action(action), State(next), effect.terminated,
                           !truncated.empty() && truncated[steps.steps.size()], effect.reward});
  }
  return estimate_model(std::move(frame), steps);
}

bool same_but_for_goals(const Model& a, const Model& b) {
  return same_dynamics(rebuilt(a, {}, false), rebuilt(b, {}, false));
}

Model with_step_limit(const Model& model, std::optional<std::uint64_t> step_limit) {
  return rebuilt(model, step_limit, model.names_goals());
}

}  // namespace qtab
