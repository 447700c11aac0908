#pragma once

#include "qtab/diagnose/diagnosis.h"

namespace qtab {

/// A state where the greedy action is not the best.
struct Mistake {
  State state;
  Action better;
  double tries;   ///< Of the better action.
  double visits;  ///< To the state.
};

/// What the table and the visits say about the states that an episode can reach.
struct Evidence {
  std::size_t pairs = 0;
  std::size_t untried = 0;
  std::size_t underrated = 0;  ///< Pairs that began below their true value.
  std::size_t inflated = 0;    ///< Pairs still above every true value.
  std::size_t visited_states = 0;
  std::size_t tied_states = 0;  ///< Visited, and still with several best actions.
  bool table_unchanged = true;
  std::optional<Mistake> costliest;  ///< The one that loses most, weighed by visits.
};

Evidence gather_evidence(const Run& run, const Evaluation& evaluation);

}  // namespace qtab
