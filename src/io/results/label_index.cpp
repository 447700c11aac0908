#include "io/results/label_index.h"

#include "io/codecs/csv_text.h"

namespace qtab {
namespace {

std::string loosely(std::string_view text) {
  if (const auto number = parse_whole(text)) return std::to_string(*number);
  std::string loose = lower_case(trim(csv_contents(text), "' "));
  std::erase(loose, ' ');
  return loose;
}

}  // namespace

LabelIndex::LabelIndex(const std::vector<std::string>& names, std::size_t count, bool labelled)
    : names_(names), count_(count) {
  for (std::size_t number = 0; number < names.size(); ++number) {
    exact_.emplace(names[number], number);
    loose_.emplace(loosely(names[number]), number);
    if (labelled && parse_whole(names[number])) count_ = 0;
  }
}

std::optional<std::size_t> LabelIndex::find(const std::string& text, std::size_t expected) const {
  if (expected < names_.size() && names_[expected] == text) return expected;
  if (const auto named = exact_.find(text); named != exact_.end()) return named->second;
  if (!names_.empty()) {
    if (expected < names_.size() && trim(csv_contents(names_[expected])) == text) return expected;
    if (const auto named = loose_.find(loosely(text)); named != loose_.end()) return named->second;
  }
  const auto number = parse_whole(text);
  if (number && *number >= 0 && std::size_t(*number) < count_) return *number;
  return std::nullopt;
}

}  // namespace qtab
