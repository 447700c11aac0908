#pragma once

#include "view/report/q_table.h"

namespace qtab::report {

/// A run's training as changes to a scene. In its JSON, `frames` lists those changes in order, and
/// each of `episodes` has its `number` and its `first` and `last` frame, with one a step between.
/// Episode 0 is the table before any training.
struct Recording {
  std::string json;
  std::string coverage;  ///< What it keeps, in words.
};

/// Replays a run into about `room` bytes at most, and leaves the scene at its end. Gives nothing if
/// the replay does not end at the run's own table. Throws `Interrupted`.
std::optional<Recording> record_training(const Run& run, const Board& board, const QTable& table,
                                         Scene& scene, std::size_t room, const StopFlag* stop);

}  // namespace qtab::report
