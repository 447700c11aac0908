#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "qtab/worlds/world.h"

namespace qtab {

/// Where each of a log's or a model's columns is among a header's.
struct StepColumns {
  enum Name { kState, kAction, kReward, kNext, kTerminated, kTruncated, kEpisode, kProbability };
  static constexpr std::array kNames = {"state",      "action",    "reward",  "next_state",
                                        "terminated", "truncated", "episode", "probability"};

  std::array<std::optional<std::size_t>, kNames.size()> places;

  /// It knows the usual other names, such as `s`, `obs` and `done`. Throws `InputError` if two
  /// columns claim the same part.
  explicit StepColumns(std::span<const std::string> header);
  /// How many of the first four it has.
  std::size_t needed_found() const;
  /// Throws `InputError` unless it has all four.
  void check() const;
};

/// Whether a file's header is that of a log or a model.
bool is_csv_world(std::string_view bytes);

/// Takes the bytes, so that a long log's can be let go early. Faults are `InputError`, as
/// "name:line:column: cause".
World parse_csv_world(std::string bytes, const std::string& name, const WorldOptions& options = {});

}  // namespace qtab
