#pragma once

#include <vector>

#include "qtab/model/model.h"

namespace qtab {

/// The only way to make a `Model`, and so the one place that checks one. Every fault is an
/// `InputError`, and a `PairError` if it names the state and action.
class ModelBuilder {
 public:
  ModelBuilder(std::size_t states, std::size_t actions);

  void reserve(std::size_t outcomes);

  /// For a world that is found as it is built. It must still hold all that was added.
  void resize(std::size_t states, std::size_t actions);

  /// Entering a state that allows no action then ends the episode, where it would be a fault.
  void end_at_dead_ends();

  /// Adds an outcome. Pairs must come in order of state, then action; a pair that gets none is not
  /// allowed. Outcomes of probability 0 are dropped.
  void add(State state, Action action, std::int64_t next, const Effect& effect);

  /// Gives the outcome that was added at this count another successor.
  void redirect(std::size_t outcome, State next);

  /// Starts must sum to 1. Without any, episodes start in state 0.
  void add_start(std::int64_t state, double probability);
  void set_step_limit(std::uint64_t steps);
  /// Defines success even if no outcome reaches a goal.
  void name_goals();

  Model build() &&;

 private:
  std::uint32_t effect_index(const Effect& effect);
  void close_pair();
  void merge_starts();
  void check_dead_ends();
  [[noreturn]] void refuse(const char* cause, double value) const;

  Model model_;
  double pair_probability_ = 0;
  bool pair_open_ = false;
  bool starts_given_ = false;
  bool ends_at_dead_ends_ = false;
  std::vector<std::uint32_t> recent_effects_;
};

}  // namespace qtab
