#include "worlds/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <utility>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "qtab/model/model.h"
#include "qtab/worlds/parse.h"

namespace qtab {

std::string_view trim(std::string_view text, std::string_view padding) {
  text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return result;
}

std::optional<double> parse_number(std::string_view text) {
  // Apple's library has no `from_chars` for doubles.
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string digits(trim(text));
  char* end = nullptr;
  const double value = strtod_l(digits.c_str(), &end, c_locale);
  if (digits.empty() || end != digits.data() + digits.size()) return std::nullopt;
  return value;
}

std::optional<double> parse_fraction(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return parse_number(text);
  const auto above = parse_number(text.substr(0, slash));
  const auto below = parse_number(text.substr(slash + 1));
  if (!above || !below || *below == 0) return std::nullopt;
  return *above / *below;
}

std::optional<std::uint64_t> parse_index(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<std::int64_t> parse_whole(std::string_view text) {
  constexpr std::uint64_t kLargest = 1ULL << 53;
  if (const auto index = parse_index(text); index && *index < kLargest) return *index;
  if (text.find_first_not_of("0123456789+-.e") != text.npos) return std::nullopt;
  // Without a point or a sign, 1e5 may as well be a name.
  if (text.find('e') != text.npos && text.find_first_of(".+") == text.npos) return std::nullopt;
  const double number = parse_number(text).value_or(NAN);
  if (!(std::abs(number) < kLargest) || number != std::floor(number)) return std::nullopt;
  return static_cast<std::int64_t>(number);
}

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
  const auto number = parse_number(text);
  if (number && *number >= least && *number <= most) {
    return *number + 0.0;  // -0 would make a maximum depend on the instruction set.
  }
  throw InputError(what +
                   fmt::format(" must be {}, not {}", number_range(least, most), quote(text)));
}

std::uint64_t parse_count(const Message& what, std::string_view text, std::uint64_t least,
                          std::uint64_t most) {
  std::string digits(text);
  std::erase(digits, '_');
  auto count = parse_index(digits);
  const double number = count ? -1 : parse_number(digits).value_or(-1);
  if (number >= 0 && number <= 0x1p53 && number == std::floor(number)) count = number;
  if (count && *count >= least && *count <= most) return *count;
  throw InputError(what +
                   fmt::format(" must be {}, not {}", count_range(least, most), quote(text)));
}

Place place_of(std::string_view text, std::size_t offset) {
  Place place;
  for (std::size_t i = 0; i < std::min(offset, text.size()); ++i) {
    if (text[i] == '\n' || (text[i] == '\r' && text.substr(i + 1, 1) != "\n")) {
      place = {place.line + 1, 1};
    } else if ((text[i] & 0xc0) != 0x80) {
      ++place.column;
    }
  }
  return place;
}

std::vector<std::uint32_t> lines_at(std::string_view text, std::vector<std::uint32_t> offsets) {
  std::size_t line = 1;
  std::size_t done = 0;
  for (std::uint32_t& offset : offsets) {
    line += place_of(text.substr(done), offset - done).line - 1;
    done = std::exchange(offset, line);
  }
  return offsets;
}

std::string_view text_of(std::string_view bytes) {
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  if (const std::size_t zero = bytes.find('\0'); zero != std::string_view::npos) {
    throw PlacedError(place_of(bytes, zero),
                      "this is UTF-16 or binary data; save the file as UTF-8 text");
  }
  return bytes;
}

void refuse_in(std::string_view name, const InputError& error) {
  const auto* placed = dynamic_cast<const PlacedError*>(&error);
  const std::string place =
      placed != nullptr ? fmt::format(":{}:{}", placed->place.line, placed->place.column) : "";
  Message cause(error.what());
  cause.mentions = error.mentions;
  throw InputError(fmt::format("{}{}: ", printable(name), place) + cause);
}

}  // namespace qtab
