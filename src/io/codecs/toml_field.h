#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "io/codecs/toml_library.h"
#include "qtab/model/model.h"
#include "worlds/text.h"

namespace qtab {

inline Place place_of(const toml::source_region& source) {
  return {source.begin.line, source.begin.column};
}

/// A value with the name that messages call it by. Each fault is a `PlacedError`.
class TomlField {
 public:
  TomlField(const toml::node& node, std::string name) : node_(&node), name_(std::move(name)) {}

  Place place() const { return place_of(node_->source()); }
  bool is_text() const { return node_->is_string(); }

  const toml::table& table() const {
    if (!node_->is_table()) refuse("a table");
    return *node_->as_table();
  }

  /// Checks that this is a table with no key but these.
  void allow_keys(const std::vector<std::string>& keys) const {
    for (const auto& [key, value] : table()) {
      if (std::find(keys.begin(), keys.end(), key.str()) == keys.end()) {
        throw PlacedError(place_of(key.source()), unknown_name("key", key.str(), keys));
      }
    }
  }

  std::optional<TomlField> find(std::string_view key) const {
    const toml::node* child = table().get(key);
    if (child == nullptr) return std::nullopt;
    return TomlField(*child, name_ + (name_.empty() ? "" : ".") + printable(key));
  }

  std::vector<TomlField> items() const {
    if (!node_->is_array() || node_->as_array()->empty()) refuse("a list that is not empty");
    std::vector<TomlField> result;
    for (const toml::node& item : *node_->as_array()) result.emplace_back(item, "each of " + name_);
    return result;
  }

  /// A number, or a fraction in quotes.
  double number(double least, double most) const {
    const double value = is_text()             ? parse_fraction(text()).value_or(NAN)
                         : node_->is_integer() ? static_cast<double>(node_->as_integer()->get())
                                               : node_->value_exact<double>().value_or(NAN);
    if (!(value >= least && value <= most)) {
      refuse(fmt::format("a number from {} to {}", least, most));
    }
    return value;
  }

  std::int64_t integer(std::int64_t least, std::int64_t most) const {
    const double value = number(least, most);
    if (value != std::floor(value)) refuse("a whole number");
    return static_cast<std::int64_t>(value);
  }

  bool flag() const {
    if (!node_->is_boolean()) refuse("true or false");
    return node_->as_boolean()->get();
  }

  const std::string& text() const {
    if (!is_text()) refuse("text in quotes");
    return node_->as_string()->get();
  }

  [[noreturn]] void refuse(std::string_view wanted) const {
    throw PlacedError(place(), fmt::format("{} must be {}", name_, wanted));
  }

 private:
  const toml::node* node_;
  std::string name_;
};

/// Throws `PlacedError` for a TOML text that nests too deeply or has too many values. toml++ would
/// recurse once for each part of a dotted key, and takes quadratic time over many tables.
void check_toml_limits(std::string_view text);

}  // namespace qtab
