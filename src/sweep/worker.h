#pragma once

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>

#include "backends/scalar/single_run.h"
#include "sweep/monitor.h"

namespace qtab {

/// Runs that can share lanes, which threads take one by one.
struct Batch {
  std::size_t world = 0;
  LoopFlags flags = {};
  double gamma = 0;  ///< If regret is counted, since lanes share its table.
  std::vector<std::uint64_t> turns;
  std::atomic<std::size_t> taken = 0;

  double share_taken() const {
    return static_cast<double>(taken) / static_cast<double>(turns.size());
  }
};

/// What the threads of one block of runs share.
struct SharedWork {
  const SweepWorlds& worlds;
  const SweepPlan& plan;
  const SweepOptions& options;
  std::size_t threads;
  std::size_t bytes_per_run;
  std::uint64_t first;
  std::deque<Batch> batches = {};
  std::vector<RunResult> results = {};
  std::vector<std::atomic<bool>> finished = {};
  std::atomic<double> runs_done = 0;  ///< With fractions for those in progress.
  StopFlag failed = false;

  bool stopped() const { return is_set(options.stop) || is_set(&failed); }
  Batch& furthest_behind() {
    return *std::min_element(batches.begin(), batches.end(),
                             [](auto& a, auto& b) { return a.share_taken() < b.share_taken(); });
  }
  bool all_taken() { return furthest_behind().share_taken() >= 1; }
};

/// One thread's share of a block. `on_tick`, if set, is called about ten times a second.
class Worker {
 public:
  Worker(SharedWork& work, TableMemory& memory, const std::function<void()>& on_tick)
      : work_(work), memory_(memory), on_tick_(on_tick) {}

  void run() {
    while (!work_.stopped() && !work_.all_taken()) run(work_.furthest_behind());
  }

 private:
  /// In lanes while that pays. The runs left in them, and any not yet begun, then go alone.
  void run(Batch& batch) {
    if (batch_ == nullptr || batch_->world != batch.world) world_ = work_.worlds(batch.world);
    batch_ = &batch;
    must_yield_ = false;
    turn_watch_ = {};
    const auto fresh = [&] { return take(batch); };
    const std::size_t left_to_take =
        batch.turns.size() - std::min(batch.turns.size(), batch.taken.load());
    const std::size_t share =
        std::min(left_to_take, (batch.turns.size() + work_.threads - 1) / work_.threads);
    const Settings typical = work_.plan.settings_of(work_.plan.run_at(batch.turns.front()));
    memory_.give_back_more();  // Of the batch before.
    const LaneOffer lanes = world_->lanes(batch.flags, typical, share, work_.threads, memory_);
    std::vector<std::optional<SweepMonitor>> left;
    if (lanes.backend) left = drive(*lanes.backend, fresh, options(lanes.slots, lanes.fewest));

    std::size_t lane = 0;  // Of the run that is being started, if it is one of those left.
    std::size_t started = 0;
    const auto next = [&] {
      lane = started++;
      return lane < left.size() && !work_.stopped() ? std::move(left[lane]) : take(batch);
    };
    RunState own_state;
    const auto prepare = [&](RunState& state, const Settings& settings) {
      state = {};  // First, so that two large tables are never held at once.
      state = lane < left.size() ? lanes.backend->extract(lane, settings)
                                 : world_->first_state(settings);
      return world_->stepper(state, settings);
    };
    const auto regrets = [&](const Settings& settings) { return world_->regrets(settings); };
    SingleRun alone(own_state, prepare, work_.plan.watched, regrets);
    drive(alone, next, options(1, 1));
    report(0);
  }

  std::optional<SweepMonitor> take(Batch& batch) {
    if (work_.stopped() || must_yield_) return {};
    const std::size_t place = batch.taken.fetch_add(1, std::memory_order_relaxed);
    if (place >= batch.turns.size()) return {};
    return SweepMonitor(work_.plan, batch.turns[place], *world_, finish_);
  }

  DriveOptions options(std::size_t slots, std::size_t fewest) {
    return {slots, fewest, [this] { return work_.stopped(); },
            [this](double in_progress) {
              // Batches take turns too. Lanes empty at each, so turns lengthen as time goes by.
              const bool due = 4 * turn_watch_.seconds() > std::min(watch_.seconds(), 8.0);
              must_yield_ |= due && &work_.furthest_behind() != batch_;
              report(in_progress);
            }};
  }

  void finish(const Backend& backend, std::size_t slot, SweepMonitor& run) {
    if (const auto& on_state = work_.options.on_state) {
      on_state(run.result.index, backend.extract(slot, run.settings));
    }
    const std::size_t place = run.turn - work_.first;
    work_.results[place] = std::move(run.result);
    work_.finished[place].store(true, std::memory_order_release);
    ++runs_finished_;
  }

  void report(double in_progress) {
    const double now = runs_finished_ + in_progress;
    const double change = now - std::exchange(runs_reported_, now);
    for (double done = work_.runs_done;
         !work_.runs_done.compare_exchange_weak(done, done + change);) {
    }
    if (on_tick_) on_tick_();
  }

  SharedWork& work_;
  TableMemory& memory_;
  const std::function<void()>& on_tick_;
  std::unique_ptr<SweepWorld> world_;
  const Batch* batch_ = nullptr;
  bool must_yield_ = false;
  Stopwatch watch_;
  Stopwatch turn_watch_;
  const SweepMonitor::Finish finish_ = std::bind_front(&Worker::finish, this);
  std::uint64_t runs_finished_ = 0;
  double runs_reported_ = 0;
};

}  // namespace qtab
