#pragma once

// Blocks of a sweep's runs as they travel between processes that have the same qtab.

#include <cstring>

#include "qtab/sweep/sweep.h"

namespace qtab::python {

inline void write_result(const RunResult& result, std::string& bytes) {
  const auto put = [&](const auto& item) {
    bytes.append(reinterpret_cast<const char*>(&item), sizeof item);
  };
  put(result.end);
  put(result.own_optimum);
  put(std::uint64_t{result.curve.size()});
  for (const Reading& checkpoint : result.curve) put(checkpoint);
}

/// Hands over the results in `bytes`, numbering them from `next_turn`, which it moves on.
inline void read_results(std::string_view bytes, const SweepPlan& plan, std::uint64_t& next_turn,
                         const ResultSink& sink) {
  const auto take = [&](auto& item) {
    if (bytes.size() < sizeof item) throw std::runtime_error("a worker's results are cut short");
    std::memcpy(&item, bytes.data(), sizeof item);
    bytes.remove_prefix(sizeof item);
  };
  for (; !bytes.empty(); ++next_turn) {
    RunResult result;
    std::uint64_t checkpoints = 0;
    take(result.end);
    take(result.own_optimum);
    take(checkpoints);
    if (next_turn >= plan.turns() || checkpoints > plan.checkpoints) {
      throw std::runtime_error("a worker's results do not fit the sweep");
    }
    result.index = plan.run_at(next_turn);
    result.curve.resize(checkpoints);
    for (Reading& checkpoint : result.curve) take(checkpoint);
    sink(result);
  }
}

}  // namespace qtab::python
