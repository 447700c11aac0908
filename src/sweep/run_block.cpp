#include <algorithm>
#include <future>
#include <thread>
#include <unordered_map>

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

Batch& batch_for(SharedWork& work, std::size_t cell) {
  const SweepPlan& plan = work.plan;
  const std::size_t world = plan.world_of(cell);
  const LoopFlags flags = loop_flags_of(plan.cells[cell], plan.watched);
  const double gamma = plan.checkpoints > 0 ? plan.cells[cell].gamma : 0;
  for (Batch& batch : work.batches) {
    if (batch.world == world && batch.gamma == gamma && batch.flags == flags) return batch;
  }
  Batch& batch = work.batches.emplace_back();
  batch.world = world;
  batch.flags = flags;
  batch.gamma = gamma;
  return batch;
}

void plan_batches(SharedWork& work, std::uint64_t count) {
  work.results.resize(count);
  work.finished = std::vector<std::atomic<bool>>(count);
  const SweepPlan& plan = work.plan;
  std::unordered_map<std::size_t, Batch*> by_cell;
  for (std::uint64_t turn = work.first; turn < work.first + count; ++turn) {
    const std::size_t cell = plan.run_at(turn) / plan.runs;
    Batch*& batch = by_cell[cell];
    if (batch == nullptr) batch = &batch_for(work, cell);
    batch->turns.push_back(turn);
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
    Worker(work, memory, on_tick).run();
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
  if (first + count > plan.turns()) throw InputError("the block is past the plan's last run");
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

void run_block(const World& world, const SweepPlan& plan, std::uint64_t first, std::uint64_t count,
               const SweepOptions& options, const ResultSink& sink) {
  std::size_t pairs = world.model.pairs();
  for (const auto& other : plan.worlds) pairs = std::max(pairs, other->model.pairs());
  run_in(worlds_in(world, plan, options), pairs, plan, first, count, options, sink);
}

void run_block(const SimulatorFactory& simulators, const SweepPlan& plan, std::uint64_t first,
               std::uint64_t count, const SweepOptions& options, const ResultSink& sink) {
  const std::size_t pairs = simulators.outline.states * simulators.outline.actions;
  run_in(worlds_in(simulators, plan, options), pairs, plan, first, count, options, sink);
}

}  // namespace qtab
