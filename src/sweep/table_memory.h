#pragma once

#include <cstddef>
#include <functional>

namespace qtab {

/// The most memory that the tables of all runs in progress should take, over all of the process's
/// sweeps and blocks.
std::size_t table_memory_limit();

/// One thread's part of that memory, which it gives back when it is destroyed.
class TableMemory {
 public:
  TableMemory() = default;
  TableMemory(const TableMemory&) = delete;
  TableMemory& operator=(const TableMemory&) = delete;
  ~TableMemory();

  /// Waits for room for one run, as long as `keep_waiting` says so, and returns whether it came. A
  /// run that is larger than the limit gets room once it is alone.
  bool take_for_one_run(std::size_t bytes, const std::function<bool()>& keep_waiting);

  /// Takes up to `most` further pieces without waiting, and returns how many. It keeps to a fair
  /// share among at least `threads` threads, and leaves room for another's run.
  std::size_t take_more(std::size_t piece_bytes, std::size_t most, std::size_t threads);
  void give_back_more();

 private:
  std::size_t for_one_run_ = 0;
  std::size_t more_ = 0;
};

}  // namespace qtab
