#pragma once

// Models from data in any order, where `ModelBuilder` wants it sorted. Faults are `InputError`.

#include "qtab/model/builder.h"
#include "qtab/model/model.h"

namespace qtab {

/// One row of a transition table or of a log. Its numbers are wide so that bad ones can be named.
struct MoveRow {
  std::int64_t state;
  std::int64_t action;
  std::int64_t next;
  Effect effect;
};

/// All of a model but its moves.
struct ModelFrame {
  std::size_t states;
  std::size_t actions;
  std::vector<double> starts = {};  ///< A probability for each state; empty for the default.
  std::optional<std::uint64_t> step_limit = {};
  bool names_goals = false;
  bool ends_at_dead_ends = false;  ///< See `ModelBuilder`.
};

/// The model of a builder that has its moves.
Model framed(ModelBuilder&& builder, const ModelFrame& frame);

/// A pair's outcomes keep the order given. A pair with none is not allowed. The default start is
/// state 0.
Model model_from_moves(const ModelFrame& frame, std::vector<MoveRow> moves);

/// One action's outcomes as a matrix in compressed sparse rows: a row for each state.
struct ActionMatrix {
  std::span<const std::int64_t> row_starts;  ///< One more than there are states.
  std::span<const std::int64_t> next;
  std::span<const double> probabilities;
  std::span<const double> rewards;
};

/// A matrix for each action. Entering a state with a flag ends the episode, or does so at a goal.
/// A reward of −∞ drops its outcome.
Model model_from_matrices(const ModelFrame& frame, std::span<const ActionMatrix> matrices,
                          std::span<const bool> ends, std::span<const bool> goals);

struct EstimatedModel {
  Model model;
  /// States that the log enters but never acts in. With nothing known of them, episodes end there.
  std::size_t dead_ends;
};

/// As for a `Log`. `truncated` has a flag a row, or none.
EstimatedModel estimate_model(ModelFrame frame, const std::vector<MoveRow>& log,
                              std::span<const bool> truncated = {});

/// Whether the two differ in nothing but their goals and step limits.
bool same_but_for_goals(const Model& a, const Model& b);

/// A copy with another step limit of its own, or with none.
Model with_step_limit(const Model& model, std::optional<std::uint64_t> step_limit);

}  // namespace qtab
