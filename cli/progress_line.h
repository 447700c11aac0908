#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "model/stopwatch.h"

namespace qtab::cli {

/// Says on standard error what long work is under way. It has a thread of its own, so that it goes
/// on through work that never pauses.
class ProgressLine {
 public:
  /// `in_place` suits a terminal. Otherwise it prints a line now and then.
  explicit ProgressLine(bool in_place) : in_place_(in_place) {}
  ~ProgressLine() { end(); }

  /// With no share done, it shows the seconds so far.
  void set(std::string_view what, double share_done);
  void end();

 private:
  void tick_until_ended();
  std::string text() const;

  bool in_place_;
  std::thread ticker_;
  std::mutex mutex_;  ///< Guards the rest.
  std::condition_variable ended_;
  std::string what_;  ///< Empty once the work has ended.
  double share_done_ = 0;
  Stopwatch this_work_;
};

}  // namespace qtab::cli
