#include "qtab/model/parse.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>

#include "qtab/model/errors.h"
#include "qtab/model/model.h"

namespace qtab {
namespace {

std::optional<double> read_number(std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double number = 0;
  if (!(stream >> number) || !(stream >> std::ws).eof()) return {};
  return number + 0.0;  // -0 would make a maximum depend on the instruction set.
}

}  // namespace

std::string number_range(double least, double most) {
  if (least != kAboveZero) return fmt::format("a number from {} to {}", least, most);
  return most == kMaxMagnitude ? "a number above 0"
                               : fmt::format("a number above 0 and at most {}", most);
}

std::string count_range(std::uint64_t least, std::uint64_t most) {
  return fmt::format("a whole number from {} to {}", least,
                     most == kMaxCount ? "1e15" : std::to_string(most));
}

double parse_number(const Message& what, std::string_view text, double least, double most) {
  const auto number = read_number(text);
  if (number && *number >= least && *number <= most) return *number;
  throw InputError(what +
                   fmt::format(" must be {}, not {}", number_range(least, most), quote(text)));
}

std::uint64_t parse_count(const Message& what, std::string_view text, std::uint64_t least,
                          std::uint64_t most) {
  std::string digits(text);
  std::erase(digits, '_');
  std::uint64_t count = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  bool whole = error == std::errc() && end == digits.data() + digits.size();
  if (!whole) {
    const double number = read_number(digits).value_or(-1);
    whole = number >= 0 && number <= 0x1p53 && number == std::floor(number);
    count = whole ? static_cast<std::uint64_t>(number) : 0;
  }
  if (whole && count >= least && count <= most) return count;
  throw InputError(what +
                   fmt::format(" must be {}, not {}", count_range(least, most), quote(text)));
}

}  // namespace qtab
