#pragma once

#include <chrono>

namespace qtab {

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
  }

  /// True about ten times a second.
  bool tick() {
    const double now = seconds();
    if (now < last_tick_ + 0.1) return false;
    last_tick_ = now;
    return true;
  }

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  double last_tick_ = 0;
};

}  // namespace qtab
