#pragma once

#include <queue>
#include <vector>

#include "qtab/algorithms/algorithm.h"

namespace qtab {

inline constexpr Parameter kPlanningSteps{"planning_steps", &Settings::planning_steps, 0, 100'000,
                                          "Remembered steps replayed after each real one"};

/// What a planning agent remembers: the last outcome of each pair that it has tried, and which of
/// them most need replaying.
class LearnedModel {
 public:
  struct Record {
    State state;
    Action action;
    State next;
    bool terminated;
    double reward;
    double priority;  ///< 0 if it is not queued.

    QTAB_INLINE static Record of(const Step& step) {
      return {step.state, step.action, step.next, step.terminated, step.reward, 0};
    }
    QTAB_INLINE Step step() const { return {{next, reward, terminated}, state, action}; }

    static void fields(auto visit, auto& self) {
      visit("state", self.state);
      visit("action", self.action);
      visit("next_state", self.next);
      visit("terminated", self.terminated);
      visit("reward", self.reward);
      visit("priority", self.priority);
    }
  };
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  LearnedModel(std::size_t states, std::size_t actions);

  void forget_episode() {}
  void add_state() {
    slots_.resize(slots_.size() + actions_, kNone);
    first_links_.push_back(kNone);
  }
  void save(NamedArrays& arrays) const;
  void load(NamedArrays& arrays);

  /// In the order in which the pairs were first tried.
  const std::vector<Record>& records() const { return records_; }

  QTAB_INLINE void remember(const Record& seen) {
    const std::uint32_t slot = slots_[seen.state * actions_ + seen.action];
    if (slot == kNone) [[unlikely]] {
      return append(seen);
    }
    Record& record = records_[slot];
    record = {seen.state, seen.action, seen.next, seen.terminated, seen.reward, record.priority};
  }

  /// `remember`, and keep the lists of the records that lead to each state.
  void remember_with_links(const Record& seen);
  std::uint32_t first_leading_to(State state) const { return first_links_[state]; }
  std::uint32_t next_leading_there(std::uint32_t slot) const { return links_[slot].next; }

  /// Queues a record, or raises its priority.
  void enqueue(std::uint32_t slot, double priority);
  /// The most urgent record, the newest among equals, or `kNone`.
  std::uint32_t dequeue();

 private:
  struct Link {
    std::uint32_t previous = kNone;
    std::uint32_t next = kNone;
  };

  void append(const Record& seen);
  void link(std::uint32_t slot);
  void unlink(std::uint32_t slot);
  void rebuild_queue();

  std::size_t actions_ = 0;
  std::vector<Record> records_;
  std::vector<std::uint32_t> slots_;
  std::vector<Link> links_;
  std::vector<std::uint32_t> first_links_;
  std::priority_queue<std::pair<double, std::uint32_t>> queue_;
};

}  // namespace qtab
