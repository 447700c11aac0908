#pragma once

// Logged steps, and the model that they suggest.

#include <cstdint>
#include <span>
#include <vector>

#include "qtab/model/errors.h"
#include "qtab/model/from_data.h"

namespace qtab {

inline constexpr std::size_t kMaxLoggedSteps = kMaxOutcomes;

struct LoggedStep {
  State state;
  Action action;
  State next;
  bool terminated;
  bool truncated;
  double reward;
};

struct Log {
  std::vector<LoggedStep> steps;
  /// The episode of each step, where the log names them. Their rows may be interleaved.
  std::vector<std::uint32_t> episode_of = {};
  std::size_t starts_seen = 0;  ///< The episodes that showed where they start; 0 if that was given.
};

/// A fault in one row of a log, counted from 0.
class RowError : public InputError {
 public:
  RowError(std::size_t row, const std::string& cause)
      : InputError("row " + std::to_string(row) + ": " + cause), row(row), cause(cause) {}

  std::size_t row;
  std::runtime_error cause;
};

/// The likeliest model: each outcome has its share of its pair's steps and their mean reward. An
/// action never seen in a state is not allowed there. By default, episodes start where the log's
/// do, and a log that is out of order is then refused.
///
/// It leaves the steps sorted by state and action, and otherwise in their order.
EstimatedModel estimate_model(ModelFrame frame, Log& log);

/// Calls `visit` with each run of sorted steps that share their state, or their action too.
template <bool kByAction>
void for_each_run(std::span<const LoggedStep> steps, auto visit) {
  for (std::size_t first = 0, end = 0; first < steps.size(); first = end) {
    while (end < steps.size() && steps[end].state == steps[first].state &&
           (!kByAction || steps[end].action == steps[first].action)) {
      ++end;
    }
    visit(steps.subspan(first, end - first));
  }
}

/// Adds steps as one pair's outcomes, which together have the chance `share`. It reorders them.
void add_pooled(ModelBuilder& builder, Action action, std::span<LoggedStep> steps,
                double share = 1);

/// How often each pair was tried.
std::vector<std::uint32_t> pair_counts(const Log& log, const Model& model);

/// Throws `InputError` unless the steps are sorted, and are of just the pairs that the model
/// allows.
void check_log(const Log& log, const Model& model);

}  // namespace qtab
