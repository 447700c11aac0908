#pragma once

// The one loop that pauses and measures runs: alone, in lanes or in a simulator.

#include <algorithm>
#include <functional>

#include "backends/backend.h"
#include "model/stopwatch.h"
#include "qtab/run/run.h"

namespace qtab {

/// What every run is watched for: its budget, and the totals at the two ends of its window.
class Monitor {
 public:
  Monitor(const Settings& settings, std::optional<Window> window)
      : settings(settings), window_(window.value_or(Window{1, kNever})) {}

  Pause next_pause(const RunTotals& totals) const {
    Pause pause = budget_of(settings);
    const std::uint64_t window_end = totals.episodes + 1 < window_.first ? window_.first - 1
                                     : totals.episodes < window_.last    ? window_.last
                                                                         : kNever;
    pause.episodes = std::min(pause.episodes, window_end);
    return pause;
  }

  /// Takes in the totals at any pause, and returns whether the run is over.
  bool note(const RunTotals& totals) {
    // Each end stays as it was first seen, since a later pause may fall inside the next episode.
    if (from_.episodes + 1 < window_.first) from_ = totals;
    if (to_.episodes < window_.last) to_ = totals;
    return budget_of(settings).reached_by(totals);
  }

  Reading reading(const RunTotals& totals, bool names_goals) const {
    Reading reading = reading_between(from_, to_, names_goals);
    reading.so_far = totals;
    return reading;
  }

  Settings settings;

 private:
  Window window_;
  RunTotals from_{};
  RunTotals to_{};
};

struct DriveOptions {
  std::size_t slots = 1;
  std::size_t fewest = 1;  ///< With fewer runs than this, the back end is no longer worth using.
  std::function<bool()> stopped;
  /// About ten times a second, with the sum of the shares done of the runs in progress.
  std::function<void(double)> on_tick;
};

/// Carries out the runs that `next` gives, until it gives none. Each comes as a pointer or an
/// optional to a `Monitor` with `on_pause(backend, slot, totals)`, which returns whether the run is
/// over. Returns those that are unfinished, by slot.
auto drive(Backend& backend, const auto& next, const DriveOptions& options) {
  std::vector<decltype(next())> runs;
  const auto start = [&](std::size_t slot) {
    backend.start(slot, runs[slot]->settings);
    backend.set_pause(slot, runs[slot]->next_pause(backend.totals(slot)));
  };
  while (runs.size() < options.slots) {
    auto run = next();
    if (!run) break;
    runs.push_back(std::move(run));
    start(runs.size() - 1);
  }
  Stopwatch watch;
  while (runs.size() >= options.fewest && !options.stopped()) {
    // Highest first, so that a run moved down by `remove` has already been seen.
    for (const std::size_t slot : backend.advance()) {
      const RunTotals totals = backend.totals(slot);
      if (!runs[slot]->on_pause(backend, slot, totals)) {
        backend.set_pause(slot, runs[slot]->next_pause(totals));
      } else if ((runs[slot] = next())) {
        start(slot);
      } else {
        backend.remove(slot);
        std::swap(runs[slot], runs.back());
        runs.pop_back();
      }
    }
    if (runs.empty() || !watch.tick()) continue;
    double in_progress = 0;
    for (std::size_t slot = 0; slot < runs.size(); ++slot) {
      in_progress += share_done(backend.totals(slot), runs[slot]->settings);
    }
    options.on_tick(in_progress);
  }
  return runs;
}

}  // namespace qtab
