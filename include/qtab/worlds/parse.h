#pragma once

// Numbers as people type them, such as 1e6 for a count.

#include <cstdint>

#include "qtab/model/errors.h"

namespace qtab {

/// As a lower bound, it means "above 0".
inline constexpr double kAboveZero = 1e-100;

/// Throw `InputError`, naming `what`.
double parse_number(const Message& what, std::string_view text, double least, double most);
std::uint64_t parse_count(const Message& what, std::string_view text, std::uint64_t least,
                          std::uint64_t most);

/// What those take, in words.
std::string number_range(double least, double most);
std::string count_range(std::uint64_t least, std::uint64_t most);

}  // namespace qtab
