#pragma once

#include <unordered_map>

#include "io/codecs/csv_text.h"
#include "qtab/diagnose/diagnosis.h"

namespace qtab {

/// Finds the state or the action that labels a row or a column: by its name, else by its number.
class LabelIndex {
 public:
  LabelIndex(const std::vector<std::string>& names, std::size_t count) : count_(count) {
    for (const std::string& name : names) {
      labels_.push_back(lower_case(trim(csv_contents(name))));
      numbers_.emplace(labels_.back(), labels_.size() - 1);
    }
  }

  /// Of two with the same name, `expected` is preferred.
  std::optional<std::size_t> find(const std::string& text, std::size_t expected) const {
    const std::string label = lower_case(text);
    if (expected < labels_.size() && labels_[expected] == label) return expected;
    if (const auto named = numbers_.find(label); named != numbers_.end()) return named->second;
    const auto number = parse_index(label);
    return number && *number < count_ ? number : std::nullopt;
  }

 private:
  std::size_t count_;
  std::vector<std::string> labels_;
  std::unordered_map<std::string, std::size_t> numbers_;
};

/// Where a Q-table's values are, among its titles, labels and other columns.
struct TableLayout {
  std::vector<std::string_view> lines;  ///< One a state.
  std::vector<std::size_t> column_of;   ///< By action.
  std::optional<std::size_t> state_column;
  std::size_t width;
};

/// Throws `InputError`. A header that cannot be matched adds to `warnings`, unless that is null.
TableLayout find_layout(const CsvText& csv, const World& world, const LabelIndex& states,
                        std::vector<Warning>* warnings);

}  // namespace qtab
