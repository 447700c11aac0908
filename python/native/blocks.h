#pragma once

// Blocks of a sweep's runs as they travel between processes that have the same qtab.

#include "qtab/io/codecs/files.h"
#include "qtab/sweep/sweep.h"

namespace qtab::python {

void write_result(const RunResult& result, const Sink& sink);

/// Hands over the results in `bytes`, numbering them from `next_index`, which it moves on.
void read_results(std::string_view bytes, const SweepPlan& plan, std::uint64_t& next_index,
                  const ResultSink& sink);

}  // namespace qtab::python
