#include "qtab/backends/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/huge_pages.h"

namespace qtab {

Table::Table(std::size_t actions, std::vector<double> values)
    : actions_(actions), values_(std::move(values)) {
  reserve_huge(best_, values_.size() / actions);
  best_.resize(values_.size() / actions);
  for (State state = 0; state < states(); ++state) {
    best_[state].allowed = count_at_least(row(state), kLowestAllowed);
    rescan(state);
  }
}

void Table::rescan(State state) {
  const auto values = row(state);
  double best = values[0];
  double runner_up = kForbidden;
  std::uint32_t action = 0;
  for (std::uint32_t a = 1; a < values.size(); ++a) {
    action = values[a] > best ? a : action;
    runner_up = larger(runner_up, std::min(best, values[a]));
    best = larger(best, values[a]);
  }
  BestActions& found = best_[state];
  found.value = best;
  found.runner_up = runner_up;
  found.listed = action;
  found.ties = 1;
  if (runner_up == best) find_best_actions(state);
}

void Table::add_row(double value) {
  values_.insert(values_.end(), actions_, value);
  if (!masked_values_.empty()) masked_values_.resize(values_.size(), kForbidden);
  best_.emplace_back().allowed = actions_;
  rescan(states() - 1);
}

void Table::refresh() {
  for (State state = 0; stale_ && state < states(); ++state) rescan(state);
  stale_ = false;
}

void Table::set_and_rescan(State state, Action action, double value) {
  const std::size_t index = pair(state, action);
  (values_[index] == kForbidden && !masked_values_.empty() ? masked_values_ : values_)[index] =
      value;
  rescan(state);
}

void Table::restrict(State state, std::span<const std::uint8_t> allowed) {
  bool changed = false;
  for (std::size_t a = 0; a < actions_; ++a) {
    const std::size_t index = pair(state, static_cast<Action>(a));
    if ((allowed[a] != 0) == (values_[index] != kForbidden)) continue;
    masked_values_.resize(values_.size(), kForbidden);
    std::swap(values_[index], masked_values_[index]);
    // An action that a given table forbade has no value yet.
    if (allowed[a] != 0 && values_[index] == kForbidden) values_[index] = 0;
    changed = true;
  }
  if (!changed) return;
  best_[state].allowed = count_at_least(row(state), kLowestAllowed);
  rescan(state);
}

std::vector<double> uniform_table(const Model& model, double value) {
  std::vector<double> values;
  reserve_huge(values, model.pairs());
  for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
    values.push_back(model.outcomes(pair).empty() ? kForbidden : value);
  }
  return values;
}

void check_mask(std::span<const std::uint8_t> allowed, State state, std::size_t actions) {
  if (allowed.size() != actions) {
    throw InputError(fmt::format("the mask of state {} has {} entries, but there are {} actions",
                                 state, allowed.size(), actions));
  }
  if (std::all_of(allowed.begin(), allowed.end(), [](auto flag) { return flag == 0; })) {
    throw InputError(fmt::format("the mask of state {} allows no action", state));
  }
}

}  // namespace qtab
