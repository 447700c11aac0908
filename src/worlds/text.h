#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "qtab/model/errors.h"

// Small pieces that every reader of users' text shares.
namespace qtab {

std::string_view trim(std::string_view text, std::string_view padding = " \t\r\n");
std::string lower_case(std::string_view text);

/// All of `text` as a number, whatever the locale. "inf" and "nan" count.
std::optional<double> parse_number(std::string_view text);
/// A number, or a fraction such as "1/3".
std::optional<double> parse_fraction(std::string_view text);
/// Digits only.
std::optional<std::uint64_t> parse_index(std::string_view text);

/// A whole number however it is written, such as -3 or 3.0.
std::optional<std::int64_t> parse_whole(std::string_view text);

/// Both count from 1, and columns count characters.
struct Place {
  std::size_t line = 1;
  std::size_t column = 1;
};

Place place_of(std::string_view text, std::size_t offset);

/// Turns rising offsets into their lines.
std::vector<std::uint32_t> lines_at(std::string_view text, std::vector<std::uint32_t> offsets);

/// A fault at a place in a text whose name the thrower does not know.
class PlacedError : public InputError {
 public:
  PlacedError(Place where, const Message& cause) : InputError(cause), place(where) {}
  Place place;
};

/// A file's text without its byte-order mark. Throws `PlacedError` if it is UTF-16 or binary.
std::string_view text_of(std::string_view bytes);

/// Throws `error` again as "name:line:column: cause", or as "name: cause" if it has no place.
[[noreturn]] void refuse_in(std::string_view name, const InputError& error);

}  // namespace qtab
