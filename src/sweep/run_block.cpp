#include <algorithm>
#include <future>
#include <thread>

#include "sweep/machine.h"
#include "sweep/worker.h"

namespace qtab {
namespace {

constexpr std::size_t kBytesPerPair = 40;  // A run's tables, and the judge's buffers.

std::size_t thread_count(std::size_t pairs, std::size_t asked, std::uint64_t runs) {
  const std::size_t affordable = table_memory_limit() / (kBytesPerPair * pairs);
  const std::size_t wanted = std::min<std::uint64_t>(asked == 0 ? usable_cores() : asked, runs);
  return std::max<std::size_t>(std::min({wanted, affordable, std::size_t{kMaxThreads}}), 1);
}

void plan_batches(SharedWork& work, std::uint64_t count) {
  work.results.resize(count);
  work.finished = std::vector<std::atomic<bool>>(count);
  for (std::uint64_t index = work.first, end = index + count; index < end;) {
    const std::uint64_t cell = index / work.plan.runs;
    const LoopFlags flags = loop_flags_of(work.plan.cells[cell], work.plan.watched);
    auto found = std::find_if(work.batches.begin(), work.batches.end(),
                              [&](const Batch& batch) { return batch.flags == flags; });
    Batch& batch = found == work.batches.end() ? work.batches.emplace_back() : *found;
    batch.flags = flags;
    for (; index < std::min(end, (cell + 1) * work.plan.runs); ++index) batch.runs.push_back(index);
  }
}

void work_until_done(SharedWork& work, const std::function<void()>& on_tick) {
  try {
    TableMemory memory;
    Stopwatch watch;
    const bool has_room = memory.take_for_one_run(work.bytes_per_run, [&] {
      if (on_tick && watch.tick()) on_tick();
      return !work.stopped() && !work.all_taken();
    });
    if (!has_room) return;
    Worker worker(work, memory, on_tick);
    for (Batch& batch : work.batches) worker.run(batch);
  } catch (const Interrupted&) {
    // The runs that did finish still count.
  } catch (...) {
    work.failed = true;
    throw;
  }
}

/// Works on the calling thread too, which alone calls `on_tick`.
void work_on_threads(SharedWork& work, const std::function<void()>& on_tick) {
  std::vector<std::future<void>> others;
  try {
    while (others.size() + 1 < work.threads) {
      others.push_back(std::async(std::launch::async, [&] { work_until_done(work, {}); }));
    }
    work_until_done(work, on_tick);
    for (auto& other : others) {
      while (other.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) on_tick();
      other.get();
    }
  } catch (...) {
    work.failed = true;
    throw;
  }
}

void run_in(const SweepWorlds& worlds, std::size_t pairs, const SweepPlan& plan,
            std::uint64_t first, std::uint64_t count, const SweepOptions& options,
            const ResultSink& sink) {
  if (first + count > plan.total_runs()) throw InputError("the block is past the plan's last run");
  // Results wait until those before them are in, so runs go in parts of bounded memory.
  const std::uint64_t part =
      (std::uint64_t{32} << 20) / (2 * sizeof(RunResult) + plan.checkpoints * sizeof(Reading));
  for (std::uint64_t done = 0; done < count && !is_set(options.stop); done += part) {
    const std::uint64_t size = std::min(part, count - done);
    SharedWork work{worlds,
                    plan,
                    options,
                    thread_count(pairs, options.threads, size),
                    kBytesPerPair * pairs,
                    first + done};
    plan_batches(work, size);
    std::uint64_t handed = 0;
    work_on_threads(work, [&] {
      for (; handed < size && work.finished[handed].load(std::memory_order_acquire); ++handed) {
        sink(work.results[handed]);
      }
      if (options.on_tick) options.on_tick((done + work.runs_done) / count);
    });
    for (; handed < size; ++handed) {
      if (work.finished[handed]) sink(work.results[handed]);
    }
  }
}

}  // namespace

void run_block(const Model& model, const SweepPlan& plan, std::uint64_t first, std::uint64_t count,
               const SweepOptions& options, const ResultSink& sink) {
  run_in(worlds_in(model, plan, options), model.pairs(), plan, first, count, options, sink);
}

void run_block(const SimulatorFactory& simulators, const SweepPlan& plan, std::uint64_t first,
               std::uint64_t count, const SweepOptions& options, const ResultSink& sink) {
  const std::size_t pairs = simulators.outline.states * simulators.outline.actions;
  run_in(worlds_in(simulators, plan, options), pairs, plan, first, count, options, sink);
}

}  // namespace qtab
