#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

namespace qtab {

/// The shortest text that reads back as the same float, or `missing` if it is not finite.
inline void append_number(std::string& text, double value, std::string_view missing) {
  if (!std::isfinite(value)) {
    text += missing;
    return;
  }
  std::array<char, 32> digits{};
  const std::string_view written(digits.data(),
                                 std::to_chars(digits.begin(), digits.end(), value).ptr);
  text += written;
  if (written.find_first_of(".e") == std::string_view::npos) text += ".0";
}

}  // namespace qtab
