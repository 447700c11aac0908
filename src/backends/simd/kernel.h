#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/sampler.h"
#include "qtab/learn/detail/loop_settings.h"

namespace qtab {

/// The most vectors, and the most runs, that a kernel steps together.
inline constexpr std::size_t kMaxVectors = 16;
inline constexpr std::size_t kMaxLanes = 64;

/// The memory and the shapes that a kernel works on.
struct LaneBlock {
  LoopFlags flags;
  Sampler::View world;
  void* runs;  ///< `vectors` of `LaneRun`.
  std::size_t vectors;
  /// Rows of `width` vectors: one for each of `vectors`, a spare, and one for each estimate.
  void* scratch;
  /// In a run's table, a state has `stride` numbers: a row of `width` values, then, where they
  /// are needed, a row of visits, and either a row with each action's estimates side by side
  /// or a row of each table of a user's rule.
  double* tables;
  void* rule_values;  ///< Room for a user's rule to work in.
  std::uint64_t states;
  std::uint64_t width;
  std::uint64_t stride;
  std::uint64_t visits_offset;  ///< 0 if visits are not counted.
  std::uint64_t estimates_offset;
  bool prefetch_rows;  ///< Whether the tables outgrow the caches.
  bool prefetch_moves;
};

/// The step loop, compiled for one instruction set.
struct Kernel {
  const char* name;
  std::size_t lanes;
  bool beats_single_runs;  ///< If not, it is used only when it is asked for by name.
  /// Steps every lane until one reaches its pause, or `rounds` times. Returns a bit for each lane
  /// that is at its pause.
  std::uint64_t (*advance)(const LaneBlock& block, std::size_t rounds);
};

extern const Kernel kAvx512Kernel;
extern const Kernel kAvx2Kernel;
extern const Kernel kPortableKernel;

/// The kernels that this processor can run, fastest first.
std::span<const Kernel> usable_kernels();

}  // namespace qtab
