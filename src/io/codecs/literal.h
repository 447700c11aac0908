#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace qtab {

/// A value as JSON writes it or Python prints it. It refers to the text.
struct Literal {
  enum class Kind { kWord, kString, kList, kMap };

  Kind kind = Kind::kWord;
  std::string_view text = {};       ///< All of it, with any quotes or brackets.
  std::vector<Literal> items = {};  ///< A map's keys and values come in turn.

  bool is_plain() const { return kind == Kind::kWord || kind == Kind::kString; }
  /// As a label: a string without its quotes, and a list as a tuple.
  std::string name() const;
  /// A map's value for this key, or null.
  const Literal* find(std::string_view key) const;
};

/// From the first thing that is no space, comment or Markdown fence.
std::string_view without_remarks(std::string_view text);

/// Nothing is run: of a call such as `array([1, 2], dtype=float32)`, only the data counts. Throws
/// `PlacedError`.
Literal parse_literal(std::string_view text);

}  // namespace qtab
