#include "progress_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

namespace qtab::cli {

void ProgressLine::set(std::string_view what, double share_done) {
  const std::lock_guard lock(mutex_);
  if (what != what_) this_work_ = {};
  what_ = what;
  share_done_ = share_done;
  try {
    if (!ticker_.joinable()) ticker_ = std::thread(&ProgressLine::tick_until_ended, this);
  } catch (const std::system_error&) {
    // Where no thread can be had, the work matters more than its progress.
  }
}

void ProgressLine::end() {
  if (!ticker_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    what_.clear();
  }
  ended_.notify_one();
  ticker_.join();
}

std::string ProgressLine::text() const {
  const double seconds = this_work_.seconds();
  if (!(share_done_ > 0)) return fmt::format("{}: {:.0f} s so far", what_, seconds);
  return fmt::format("{}: {:.0f}%, about {:.0f} s left", what_, 100 * share_done_,
                     seconds * (1 / share_done_ - 1));
}

void ProgressLine::tick_until_ended() {
  const Stopwatch watch;
  bool showing = false;
  std::unique_lock lock(mutex_);
  // A log keeps every line, so it gets ever fewer.
  const auto pause = [&] {
    return std::chrono::duration<double>(in_place_ ? (showing ? 0.1 : 0.4)
                                                   : std::max(2.0, watch.seconds() / 4));
  };
  while (!ended_.wait_for(lock, pause(), [&] { return what_.empty(); })) {
    const std::string line = in_place_ ? fmt::format("\r{:60}", text()) : text() + '\n';
    lock.unlock();  // A reader that has stalled must not hold up the work.
    std::fputs(line.c_str(), stderr);
    lock.lock();
    showing = in_place_;
  }
  if (showing) std::fputs(fmt::format("\r{:60}\r", "").c_str(), stderr);
}

}  // namespace qtab::cli
