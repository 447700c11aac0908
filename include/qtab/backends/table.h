#pragma once

#include <span>
#include <vector>

#include "qtab/learn/policy.h"
#include "qtab/model/errors.h"
#include "qtab/model/model.h"

namespace qtab {

/// A Q-table that keeps each state's best action at hand, so that most steps never scan a row.
class Table {
 public:
  static constexpr std::uint32_t kMostListed = 4;

  struct alignas(32) BestActions {
    double value;
    double runner_up;  ///< No other action is worth more than this.
    /// The first `kMostListed` that are best, 16 bits each, from the low end.
    std::uint64_t listed;
    std::uint32_t ties;     ///< How many are best.
    std::uint32_t allowed;  ///< How many are allowed.

    QTAB_INLINE Action action(std::uint64_t tie = 0) const {
      return static_cast<Action>(listed >> 16 * tie & 0xffff);
    }
  };

  Table() = default;
  /// `values` is [state][action], with `kForbidden` where an action is not allowed.
  Table(std::size_t actions, std::vector<double> values);

  std::size_t states() const { return best_.size(); }
  std::size_t actions() const { return actions_; }
  QTAB_INLINE std::size_t pair(State state, Action action) const {
    return state * actions_ + static_cast<std::uint32_t>(action);
  }

  const std::vector<double>& values() const { return values_; }
  QTAB_INLINE std::span<const double> row(State state) const {
    return {values_.data() + state * actions_, actions_};
  }
  QTAB_INLINE const BestActions& best(State state) const { return best_[state]; }

  QTAB_INLINE double value(State state, Action action) const {
    const double value = values_[pair(state, action)];
    if (value != kForbidden || masked_values_.empty()) [[likely]] {
      return value;
    }
    return masked_values_[pair(state, action)];
  }

  QTAB_INLINE void set(State state, Action action, double value) {
    double& entry = values_[pair(state, action)];
    BestActions& best = best_[state];
    if (action == best.action()) {
      if (value > best.runner_up && best.ties == 1) [[likely]] {
        entry = best.value = value;
        return;
      }
    } else if (value < best.value && entry < best.value && entry != kForbidden) {
      entry = value;
      best.runner_up = larger(best.runner_up, value);
      return;
    }
    if (value != entry) set_and_rescan(state, action, value);
  }

  /// A value to change without keeping `best` up to date. From `mark_stale` until `refresh`, `set`
  /// must not be called, and a state's `best` is right only after one of these has found it.
  QTAB_INLINE double& raw_value(State state, Action action) { return values_[pair(state, action)]; }
  QTAB_INLINE void mark_stale() { stale_ = true; }
  QTAB_INLINE void find_best_value(State state) { best_[state].value = best_value(row(state)); }
  QTAB_INLINE void find_best_actions(State state) {
    find_best_value(state);
    BestActions& best = best_[state];
    const auto values = row(state);
    std::uint64_t listed = 0;
    std::uint32_t ties = 0;
    for (std::size_t a = values.size(); a-- > 0;) {
      // A mask, since a compiler would turn a condition into a branch that it cannot predict.
      const std::uint64_t tied = values[a] >= best.value ? 1 : 0;
      listed = listed << 16 * tied | (a & -tied);
      ties += tied;
    }
    best.listed = listed;
    best.ties = ties;
  }
  void refresh();

  /// Adds a state, with this value for every action.
  void add_row(double value);

  /// For worlds that give their masks step by step: allows just the actions whose flag is set. One
  /// that is not allowed for now keeps its value.
  void restrict(State state, std::span<const std::uint8_t> allowed);
  /// The values of actions that `restrict` has taken away; empty if it never has.
  const std::vector<double>& masked_values() const { return masked_values_; }
  void set_masked_values(std::vector<double> values) { masked_values_ = std::move(values); }

 private:
  void set_and_rescan(State state, Action action, double value);
  void rescan(State state);

  std::size_t actions_ = 0;
  std::vector<double> values_;
  std::vector<BestActions> best_;
  std::vector<double> masked_values_;
  bool stale_ = false;
};

/// A table's row, for which the functions of `rows.h` need no scan. With `kStale`, the table's best
/// actions may be out of date, and are found again when they are read.
template <bool kStale = false>
struct TableRow {
  std::conditional_t<kStale, Table&, const Table&> table;
  State state;

  QTAB_INLINE std::size_t size() const { return table.actions(); }
  QTAB_INLINE double operator[](std::size_t action) const { return table.row(state)[action]; }

  QTAB_INLINE friend double best_value(const TableRow& row) {
    if constexpr (kStale) row.table.find_best_value(row.state);
    return row.table.best(row.state).value;
  }
  QTAB_INLINE friend std::uint64_t best_action(const TableRow& row) {
    if constexpr (kStale) row.table.find_best_actions(row.state);
    return row.table.best(row.state).action();
  }
  QTAB_INLINE friend double value_of(const TableRow& row, std::uint64_t action) {
    return row[action];
  }
};

/// Each action's chance, [state][action], under the policy that `policy_in(state)` gives.
std::vector<double> probabilities_by_state(const Table& table, const auto& policy_in) {
  std::vector<double> chances(table.values().size());
  for (State state = 0; state < table.states(); ++state) {
    if (table.best(state).allowed == 0) continue;
    const Policy auto& policy = policy_in(state);
    policy.probabilities(RowView<double>{table.row(state).data(), table.actions()},
                         &chances[table.pair(state, 0)]);
  }
  return chances;
}

/// The same under one policy, such as `EpsilonGreedy<>{0.1}`.
template <Policy P>
std::vector<double> probabilities(const Table& table, const P& policy) {
  static_assert(
      !requires { policy.visits; }, "UCB differs by state: use behaviour_policy(run)");
  return probabilities_by_state(table, [&](State) -> const P& { return policy; });
}

/// One value for every pair that the model allows.
std::vector<double> uniform_table(const Model& model, double value);

/// Throws `InputError` unless a mask has one flag an action, and allows some.
void check_mask(std::span<const std::uint8_t> allowed, State state, std::size_t actions);

}  // namespace qtab
