#include "io/codecs/literal.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/codecs/json_document.h"
#include "worlds/text.h"

namespace qtab {
namespace {

class LiteralParser {
 public:
  explicit LiteralParser(std::string_view text) : text_(text) {}

  Literal parse() && {
    Literal value = read(0);
    if (peek() != 0) refuse("more follows the table");
    return value;
  }

 private:
  using Kind = Literal::Kind;

  [[noreturn]] void refuse(const std::string& cause) const {
    throw PlacedError(place_of(text_, at_), cause);
  }

  /// The next character that is no space, or 0 at the end.
  char peek() {
    at_ = text_.size() - without_remarks(text_.substr(at_)).size();
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  Literal read(int depth) {
    constexpr int kMostLevels = 32;
    if (depth > kMostLevels)
      refuse(fmt::format("the nesting is past the limit of {} levels", kMostLevels));
    const char first = peek();
    const std::size_t begin = at_;
    Literal value;
    if (first == '{' || first == '[' || first == '(') {
      value.kind = first == '{' ? Kind::kMap : Kind::kList;
      read_items(value, first == '{' ? '}' : first == '[' ? ']' : ')', depth);
    } else if (first == '"' || first == '\'') {
      value.kind = Kind::kString;
      for (++at_; at_ < text_.size() && text_[at_] != first;) at_ += text_[at_] == '\\' ? 2 : 1;
      if (at_++ >= text_.size()) refuse("a quote is never closed");
    } else if (first == '<') {
      // Python's word for what it cannot print, such as a defaultdict's function.
      for (int open = 0; at_ == begin || (open > 0 && at_ < text_.size()); ++at_) {
        open += int{text_[at_] == '<'} - int{text_[at_] == '>'};
      }
    } else {
      at_ = std::min(text_.find_first_of(" \t\r\n,:()[]{}\"'", at_), text_.size());
      if (at_ == begin) refuse(first == 0 ? "the text ends too soon" : "a value is missing here");
      if (text_.substr(at_).starts_with('(')) return data_of_call(read(depth + 1));
    }
    value.text = text_.substr(begin, at_ - begin);
    return value;
  }

  void read_items(Literal& value, char closing, int depth) {
    for (++at_; peek() != closing;) {
      value.items.push_back(read(depth + 1));
      if (value.kind == Kind::kMap) {
        if (peek() != ':') refuse("a colon is missing here");
        ++at_;
        value.items.push_back(read(depth + 1));
      }
      // NumPy prints its arrays without commas.
      if (peek() == ',') ++at_;
    }
    ++at_;
  }

  Literal data_of_call(Literal arguments) const {
    for (Literal& argument : arguments.items) {
      if (!argument.text.starts_with('<')) return std::move(argument);
    }
    refuse("this call holds no data");
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

std::string_view without_remarks(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with('#') && !text.starts_with("//") && !text.starts_with("```")) return text;
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  }
}

std::string Literal::name() const {
  if (kind == Kind::kString) {
    const Json string = text[0] == '"' ? Json::parse(text, nullptr, false) : Json();
    return string.is_string() ? string.get<std::string>()
                              : std::string(text.substr(1, text.size() - 2));
  }
  if (kind != Kind::kList) return std::string(text);
  std::string inside;
  for (const Literal& item : items) {
    inside += &item == items.data() ? "" : ", ";
    inside += item.kind == Kind::kString ? '\'' + item.name() + '\'' : item.name();
  }
  return '(' + inside + (items.size() == 1 ? ",)" : ")");
}

const Literal* Literal::find(std::string_view key) const {
  for (std::size_t i = 0; kind == Kind::kMap && i < items.size(); i += 2) {
    const std::string_view quoted = items[i].text;
    if (quoted.size() == key.size() + 2 && quoted.substr(1, key.size()) == key)
      return &items[i + 1];
  }
  return nullptr;
}

Literal parse_literal(std::string_view text) { return LiteralParser(text).parse(); }

}  // namespace qtab
