#include "io/worlds/transition_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "worlds/text.h"

namespace qtab {
namespace {

constexpr std::size_t kOutcomeFields = 4;
constexpr std::string_view kOutcomeShape = "an outcome is [probability, next, reward, terminated]";

}  // namespace

void TransitionTable::refuse(std::string_view cause) const {
  if (level_ < kActions) throw InputError(fmt::format("P: {}", cause));
  if (level_ == kActions) throw InputError(fmt::format("state {}: {}", position_[kStates], cause));
  throw InputError(
      fmt::format("state {}, action {}: {}", position_[kStates], position_[kActions], cause));
}

void TransitionTable::refuse_shape(const Json& found) const {
  constexpr std::array<std::string_view, kFields + 1> kWanted = {
      "the states go in an object or a list", "a state's actions go in an object or a list",
      "an action's outcomes go in a list", kOutcomeShape, kOutcomeShape};
  refuse(fmt::format("{}, but here is {}", kWanted[level_], describe_json(found)));
}

void TransitionTable::key(const std::string& name) {
  const auto number = parse_index(name);
  if (!number) {
    refuse(fmt::format("key {} is not a number from 0; names go in {}_names", quote(name),
                       level_ == kStates ? "state" : "action"));
  }
  position_[level_] = *number;
}

void TransitionTable::begin_item() {
  const std::size_t number = position_[level_];
  if (level_ == kStates) {
    if (number >= kMaxStates) refuse(fmt::format("past the limit of {} states", kMaxStates));
    if (number >= listed_.size()) listed_.resize(number + 1);
    if (listed_[number]) refuse(fmt::format("state {} is given twice", number));
    listed_[number] = true;
  } else if (level_ == kActions) {
    if (number >= kMaxActions) refuse(fmt::format("past the limit of {} actions", kMaxActions));
    actions_ = std::max(actions_, number + 1);
  }
}

void TransitionTable::open(bool is_object) {
  if (level_ == kFields || (is_object && level_ >= kActions)) {
    refuse_shape(is_object ? Json::object() : Json::array());
  }
  begin_item();
  if (level_ == kActions) {
    pairs_.push_back({static_cast<State>(position_[kStates]),
                      static_cast<Action>(position_[kActions]),
                      static_cast<std::uint32_t>(entries_.size()), 0});
  } else if (level_ == kOutcomes) {
    if (entries_.size() == kMaxOutcomes) {
      refuse(fmt::format("past the limit of {} outcomes", kMaxOutcomes));
    }
    entries_.emplace_back();
    ++pairs_.back().count;
  }
  position_[++level_] = 0;
}

void TransitionTable::scalar(Json&& value) {
  if (level_ == kFields) {
    read_field(value);
  } else if (value.is_null() && (level_ == kStates || level_ == kActions)) {
    begin_item();
  } else {
    refuse_shape(value);
  }
  ++position_[level_];
}

void TransitionTable::read_field(const Json& value) {
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) refuse(fmt::format("{}, not {}", rule, describe_json(value)));
  };
  const double number = value.is_number() ? value.get<double>() : NAN;
  Entry& entry = entries_.back();
  switch (position_[kFields]) {
    case 0:
      require(value.is_number(), "a probability must be a number");
      entry.probability = number;
      break;
    case 1:
      require(number >= 0 && number < kMaxStates && number == std::floor(number),
              "a successor must be the number of a state");
      entry.next = static_cast<State>(number);
      break;
    case 2:
      require(value.is_number(), "a reward must be a number");
      entry.reward = number;
      break;
    case 3:
      // `json.dump(P, default=int)` writes NumPy's booleans as 0 and 1.
      require(value.is_boolean() || number == 0 || number == 1, "terminated must be true or false");
      entry.terminated = value.is_boolean() ? value.get<bool>() : number == 1;
      break;
    default:
      refuse(fmt::format("{}, but here is a fifth item", kOutcomeShape));
  }
}

void TransitionTable::close() {
  if (level_ == kFields && position_[kFields] != kOutcomeFields) {
    refuse(fmt::format("{}, but here is a list of {}", kOutcomeShape, position_[kFields]));
  }
  ++position_[--level_];
  if (level_ == kOutside) finish();
}

void TransitionTable::finish() {
  const auto before = [](const Pair& a, const Pair& b) {
    return std::pair(a.state, a.action) < std::pair(b.state, b.action);
  };
  if (!std::is_sorted(pairs_.begin(), pairs_.end(), before)) {
    std::sort(pairs_.begin(), pairs_.end(), before);
  }
  const auto repeat = std::adjacent_find(pairs_.begin(), pairs_.end(), std::not_fn(before));
  if (repeat != pairs_.end()) {
    throw InputError(
        fmt::format("state {}, action {} is given twice", repeat->state, repeat->action));
  }
}

}  // namespace qtab
