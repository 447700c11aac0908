#include "qtab/run/train.h"

#include <fmt/format.h>

#include <utility>

#include "backends/scalar/sampled_world.h"
#include "backends/scalar/single_run.h"
#include "run/driver.h"

namespace qtab {
namespace {

/// Keeps a run's history, and pauses it wherever a watcher asks.
class TrainMonitor : public Monitor, private Observer {
 public:
  TrainMonitor(Run& run, SingleRun& backend, const TrainOptions& options)
      : Monitor(run.settings, options.window),
        run_(run),
        backend_(backend),
        watchers_(options.watchers),
        wanted_(watchers_.size()) {
    note(run.totals());
  }

  Pause next_pause(const RunTotals& totals) {
    Pause pause = Monitor::next_pause(totals);
    pause.episodes = std::min(pause.episodes, run_.history.next_episode());
    observers_.clear();
    for (std::size_t i = 0; i < watchers_.size(); ++i) {
      wanted_[i] = watchers_[i]->next_episode(totals.episodes);
      pause.episodes = std::min(pause.episodes, wanted_[i]);
      if (auto* observer = watchers_[i]->observer(totals.episodes)) observers_.push_back(observer);
    }
    backend_.observer = observers_.empty() ? nullptr : static_cast<Observer*>(this);
    return pause;
  }

  bool on_pause(const Backend& /*backend*/, std::size_t /*slot*/, const RunTotals& totals) {
    run_.history.record(run_.state.progress);
    for (std::size_t i = 0; i < watchers_.size(); ++i) {
      if (wanted_[i] == totals.episodes) watchers_[i]->on_episode(run_);
    }
    return note(totals);
  }

 private:
  void on_update(const Update& update) override {
    for (Observer* observer : observers_) observer->on_update(update);
  }
  void on_step(const Step& step, Reason reason, std::uint64_t episode, std::uint64_t number,
               double epsilon) override {
    for (Observer* observer : observers_) observer->on_step(step, reason, episode, number, epsilon);
  }

  Run& run_;
  SingleRun& backend_;
  std::span<Watcher* const> watchers_;
  std::vector<std::uint64_t> wanted_;
  std::vector<Observer*> observers_;
};

}  // namespace

Training train_with(Run& run, const Stepper& stepper, const TrainOptions& options) {
  const RunTotals& totals = run.totals();
  check_window(options.window, run.settings);
  if (const auto& window = options.window;
      window && totals.episodes > (window->first > 1 ? window->first - 1 : window->last)) {
    throw InputError(mention("window") + fmt::format(" must start after the {} episodes that are "
                                                     "already done",
                                                     totals.episodes));
  }
  const Stopwatch watch;
  SingleRun backend(run.state, [&](RunState&, const Settings&) { return stepper; });
  TrainMonitor monitor(run, backend, options);
  TrainMonitor* unstarted = &monitor;
  drive(backend, [&] { return std::exchange(unstarted, nullptr); },
        {.stopped = [&] { return is_set(options.stop); },
         .on_tick =
             [&](double) {
               if (options.on_tick) options.on_tick(run);
             }});
  run.state.table.refresh();
  const Reading reading = monitor.reading(totals, run.names_goals());
  return {reading.training(), watch.seconds(), !run.finished(), reading};
}

Training train(Run& run, const TrainOptions& options) {
  if (!run.world) throw InputError("this agent has no world of its own to train in");
  const Sampler sampler(run.world->model);
  return train_with(run, stepper_in(sampler), options);
}

}  // namespace qtab
