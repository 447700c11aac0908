#pragma once

#include <array>
#include <deque>
#include <vector>

#include "io/codecs/json_document.h"
#include "qtab/model/model.h"

namespace qtab {

/// Gymnasium's `P`, gathered compactly as it streams by. A model cannot be built on the way, since
/// states and actions come in any order and their numbers are known only at the end.
class TransitionTable final : public JsonSink {
 public:
  struct Entry {
    double probability;
    double reward;
    State next;
    bool terminated;
  };
  /// Its outcomes are `entry(first)` and those after.
  struct Pair {
    State state;
    Action action;
    std::uint32_t first;
    std::uint32_t count;
  };

  void open(bool is_object) override;
  void key(const std::string& name) override;
  void scalar(Json&& value) override;
  void close() override;

  std::size_t states() const { return listed_.size(); }
  std::size_t actions() const { return actions_; }
  /// In order of state, then action, once the table has closed.
  const std::deque<Pair>& pairs() const { return pairs_; }
  std::size_t entries() const { return entries_.size(); }
  const Entry& entry(std::size_t index) const { return entries_[index]; }

 private:
  /// What the innermost open list or object holds.
  enum Level { kOutside, kStates, kActions, kOutcomes, kFields };

  void begin_item();
  void read_field(const Json& value);
  void finish();
  [[noreturn]] void refuse(std::string_view cause) const;
  [[noreturn]] void refuse_shape(const Json& found) const;

  int level_ = kOutside;
  std::array<std::size_t, kFields + 1> position_{};  ///< Of the current item at each level.
  std::vector<bool> listed_;
  std::size_t actions_ = 0;
  std::deque<Pair> pairs_;
  std::deque<Entry> entries_;
};

}  // namespace qtab
