#pragma once

#include <array>
#include <vector>

#include "qtab/model/model.h"

namespace qtab {

/// A model laid out for drawing an outcome in constant time, with no branch. `sampling.h` draws.
///
/// A move is two words: the successor with its flags, and the reward's bits. Where all pairs share
/// one list of probabilities, as on most grids, each has that many moves in a row, and the draw
/// does not wait for the state. Otherwise each outcome is a column of Walker's alias method: two
/// moves, of which the first holds the threshold between them in its high half.
struct Sampler {
  static constexpr std::uint64_t kStateBits = kMaxStates - 1;
  static constexpr std::uint64_t kTerminated = std::uint64_t{1} << 30;
  static constexpr std::uint64_t kGoal = std::uint64_t{1} << 31;
  static constexpr std::size_t kMostShared = 9;

  /// What a draw reads, small enough to copy into the loop.
  struct View {
    const std::uint64_t* moves;
    const std::uint64_t* columns;  ///< Per pair: how many, and the first in the high half.
    const std::uint64_t* starts;   ///< Alias columns of one word a move.
    const std::uint64_t* noise;    ///< Per move, the bits of its deviation; null if there is none.
    std::uint64_t actions;
    std::uint64_t shared;  ///< The length of the shared list; 0 if there is none.
    std::uint64_t width;   ///< If not 0, every pair has this many columns, and `columns` is unused.
    std::array<std::uint64_t, kMostShared> cumulative;
    std::uint64_t start_count;
    bool even_starts;
    bool random;  ///< Whether steps or starts need a draw at all.
  };

  explicit Sampler(const Model& model);
  Sampler(const Sampler&) = delete;
  Sampler& operator=(const Sampler&) = delete;

  std::size_t bytes() const { return moves_.size() * sizeof(std::uint64_t); }

  View view{};

 private:
  void lay_out_shared(const Model& model, std::span<const Outcome> pattern);
  void lay_out_columns(const Model& model);
  void lay_out_starts(const Model& model);
  void add_move(const Model& model, Outcome outcome, std::uint64_t threshold);

  std::vector<std::uint64_t> moves_;
  std::vector<std::uint64_t> columns_;
  std::vector<std::uint64_t> starts_;
  std::vector<std::uint64_t> noise_;
};

}  // namespace qtab
