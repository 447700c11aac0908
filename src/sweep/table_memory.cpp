#include "sweep/table_memory.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include "sweep/machine.h"

namespace qtab {
namespace {

// Atomics and no lock, so that a process can fork while it sweeps.
std::atomic<std::size_t> bytes_taken = 0;
std::atomic<std::size_t> holders = 0;
thread_local std::size_t bytes_of_this_thread = 0;

void forget_other_threads() {
  bytes_taken = bytes_of_this_thread;
  holders = bytes_of_this_thread > 0 ? 1 : 0;
}

}  // namespace

std::size_t table_memory_limit() { return std::min(usable_memory() / 4, std::size_t{2} << 30); }

TableMemory::~TableMemory() {
  give_back_more();
  bytes_taken -= for_one_run_;
  bytes_of_this_thread -= for_one_run_;
  if (for_one_run_ > 0 && bytes_of_this_thread == 0) --holders;
}

bool TableMemory::take_for_one_run(std::size_t bytes, const std::function<bool()>& keep_waiting) {
  static std::once_flag once;
  std::call_once(once, after_every_fork, forget_other_threads);
  // A sweep that is begun from another's callback would wait for its own caller.
  const bool nested = bytes_of_this_thread > 0;
  for (std::size_t taken = bytes_taken;; taken = bytes_taken) {
    if (nested || taken == 0 || taken + bytes <= table_memory_limit()) {
      if (bytes_taken.compare_exchange_weak(taken, taken + bytes)) break;
    } else if (keep_waiting()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    } else {
      return false;
    }
  }
  if (!nested) ++holders;
  bytes_of_this_thread += for_one_run_ = bytes;
  return true;
}

std::size_t TableMemory::take_more(std::size_t piece_bytes, std::size_t most, std::size_t threads) {
  const std::size_t limit = table_memory_limit();
  const auto less = [](std::size_t from, std::size_t part) { return from - std::min(from, part); };
  const std::size_t share = less(limit / std::max(threads, holders.load()), for_one_run_ + more_);
  std::size_t pieces = 0;
  std::size_t taken = bytes_taken;
  do {
    pieces = std::min(most, std::min(share, less(limit, taken + for_one_run_)) / piece_bytes);
  } while (!bytes_taken.compare_exchange_weak(taken, taken + pieces * piece_bytes));
  more_ += pieces * piece_bytes;
  bytes_of_this_thread += pieces * piece_bytes;
  return pieces;
}

void TableMemory::give_back_more() {
  bytes_taken -= more_;
  bytes_of_this_thread -= std::exchange(more_, 0);
}

}  // namespace qtab
