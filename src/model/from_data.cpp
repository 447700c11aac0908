#include "qtab/model/from_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "qtab/model/builder.h"
#include "qtab/model/errors.h"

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

bool outcome_precedes(const MoveRow& a, const MoveRow& b) {
  return std::tie(a.state, a.action, a.next, a.effect.terminated) <
         std::tie(b.state, b.action, b.next, b.effect.terminated);
}

std::vector<double> logged_starts(std::size_t states, std::span<const MoveRow> log,
                                  std::span<const bool> truncated) {
  std::vector<double> starts(states);
  double episodes = 0;
  std::size_t began = 0;
  std::vector<std::size_t> breaks;  // Rows that begin anew, though no episode was said to end.
  std::set<std::size_t> broken_lengths;
  for (std::size_t row = 0; row < log.size(); ++row) {
    if (row > 0 && !log[row - 1].effect.terminated && (truncated.empty() || !truncated[row - 1])) {
      if (log[row - 1].next == log[row].state) continue;
      breaks.push_back(row);
      broken_lengths.insert(row - began);
    }
    began = row;
    ++starts[log[row].state];
    ++episodes;
  }
  // A step limit breaks off episodes at one length, and logs put end to end break rarely.
  const bool in_order = breaks.size() <= log.size() / 100 ||
                        (broken_lengths.size() == 1 && *broken_lengths.begin() > 1);
  if (!in_order && starts[log[0].state] < episodes) {
    throw InputError(fmt::format(
        "row {} does not start where the row before it ended, and {} of {} rows are like that, so "
        "the log does not show where episodes start. Give start, or keep each episode's rows "
        "together and in order, with a truncated column",
        breaks.front(), breaks.size(), log.size()));
  }
  for (double& share : starts) share /= episodes;
  return starts;
}

std::size_t close_dead_ends(std::size_t states, std::span<MoveRow> log) {
  std::vector<bool> acted_in(states);
  std::vector<bool> dead_end(states);
  for (const MoveRow& move : log) acted_in[move.state] = true;
  for (MoveRow& move : log) {
    if (move.effect.terminated || acted_in[move.next]) continue;
    move.effect.terminated = true;
    dead_end[move.next] = true;
  }
  return std::count(dead_end.begin(), dead_end.end(), true);
}

/// The steps of one outcome as one move, among this many steps of its pair.
MoveRow pooled(std::span<const MoveRow> steps, std::size_t pair_steps) {
  MoveRow move = steps.front();
  // Differences from the first, so that a reward that never varies stays exact.
  double surplus = 0;
  for (const MoveRow& step : steps) surplus += step.effect.reward - move.effect.reward;
  move.effect.reward += surplus / static_cast<double>(steps.size());
  move.effect.probability = static_cast<double>(steps.size()) / static_cast<double>(pair_steps);
  return move;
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
        builder.add(state, action, next[i],
                    {probabilities[i], rewards[i], goal || ends[next[i]], goal});
      }
    }
  }
  return framed(std::move(builder), frame);
}

EstimatedModel estimate_model(ModelFrame frame, std::vector<MoveRow> log,
                              std::span<const bool> truncated) {
  if (log.empty()) throw InputError("the log has no steps");
  if (!truncated.empty() && truncated.size() != log.size()) {
    throw InputError(
        fmt::format("the log has {} steps, but {} truncation flags", log.size(), truncated.size()));
  }
  check_moves(frame, log);
  if (frame.starts.empty()) frame.starts = logged_starts(frame.states, log, truncated);
  const std::size_t dead_ends = close_dead_ends(frame.states, log);
  std::stable_sort(log.begin(), log.end(), outcome_precedes);
  std::vector<MoveRow> moves;
  for (auto step = log.begin(); step != log.end();) {
    const auto pair_end = std::upper_bound(step, log.end(), *step, pair_precedes);
    const std::size_t pair_steps = pair_end - step;
    while (step != pair_end) {
      const auto outcome_end = std::upper_bound(step, pair_end, *step, outcome_precedes);
      moves.push_back(pooled({step, outcome_end}, pair_steps));
      step = outcome_end;
    }
  }
  return {model_from_moves(frame, std::move(moves)), dead_ends};
}

bool same_but_for_goals(const Model& a, const Model& b) {
  return same_dynamics(rebuilt(a, {}, false), rebuilt(b, {}, false));
}

Model with_step_limit(const Model& model, std::optional<std::uint64_t> step_limit) {
  return rebuilt(model, step_limit, model.names_goals());
}

}  // namespace qtab
