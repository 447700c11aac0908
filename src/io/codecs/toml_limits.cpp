#include "io/codecs/toml_field.h"

#include <fmt/format.h>

#include <algorithm>

#include "worlds/text.h"

namespace qtab {
namespace {

constexpr std::size_t kMaxTomlDepth = 16;
constexpr std::size_t kMaxTomlItems = 100'000;

/// The offset just past the string that opens at `start`.
std::size_t end_of_toml_string(std::string_view text, std::size_t start) {
  const char mark = text[start];
  const std::string triple(3, mark);
  const bool multiline = text.substr(start).starts_with(triple);
  for (std::size_t at = start + (multiline ? 3 : 1); at < text.size(); ++at) {
    if (text[at] == '\\' && mark == '"') {
      ++at;
    } else if (!multiline && text[at] == mark) {
      return at + 1;
    } else if (text.substr(at).starts_with(triple)) {
      // The string itself may end in one or two quotes.
      return std::min({text.find_first_not_of(mark, at), at + 5, text.size()});
    }
  }
  return text.size();
}

}  // namespace

void check_toml_limits(std::string_view text) {
  std::size_t brackets = 0;
  std::size_t dots = 0;
  std::size_t items = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char mark = text[at];
    if (mark == '"' || mark == '\'') at = end_of_toml_string(text, at) - 1;
    if (mark == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (mark == '[' || mark == '{') ++brackets;
    if ((mark == ']' || mark == '}') && brackets > 0) --brackets;
    if (mark == '.') ++dots;
    if (mark == '=' || mark == ',' || mark == '\n') dots = 0;
    if (mark == '=' || mark == ',' || mark == '.' || mark == '[') ++items;
    if (std::max(brackets, dots) > kMaxTomlDepth) {
      throw PlacedError(place_of(text, at),
                        fmt::format("the nesting is past the limit of {} levels", kMaxTomlDepth));
    }
    if (items > kMaxTomlItems) {
      throw PlacedError(place_of(text, at),
                        fmt::format("past the limit of {} keys and values", kMaxTomlItems));
    }
  }
}

}  // namespace qtab
