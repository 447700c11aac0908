#include "blocks.h"

#include <cstring>

namespace qtab::python {
namespace {

template <class T>
void put(const T& item, const Sink& sink) {
  sink({reinterpret_cast<const char*>(&item), sizeof item});
}

template <class T>
T take(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) throw std::runtime_error("a worker's results are cut short");
  T item{};
  std::memcpy(&item, bytes.data(), sizeof item);
  bytes.remove_prefix(sizeof item);
  return item;
}

}  // namespace

void write_result(const RunResult& result, const Sink& sink) {
  put(result.end, sink);
  put(std::uint64_t{result.curve.size()}, sink);
  for (const Reading& checkpoint : result.curve) put(checkpoint, sink);
}

void read_results(std::string_view bytes, const SweepPlan& plan, std::uint64_t& next_index,
                  const ResultSink& sink) {
  while (!bytes.empty()) {
    RunResult result{next_index, take<Reading>(bytes)};
    const auto checkpoints = take<std::uint64_t>(bytes);
    if (next_index >= plan.total_runs() ||
        checkpoints > checkpoint_count(plan, plan.cells[next_index / plan.runs])) {
      throw std::runtime_error("a worker's results do not fit the sweep");
    }
    ++next_index;
    while (result.curve.size() < checkpoints) result.curve.push_back(take<Reading>(bytes));
    sink(result);
  }
}

}  // namespace qtab::python
