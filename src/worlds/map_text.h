#pragma once

#include <string_view>

#include "qtab/worlds/grid.h"

namespace qtab {

/// Characters that lay a map out, and so cannot be tiles.
inline constexpr std::string_view kMapPunctuation = " \t\r\n,;|\"'[]()";

/// What is typed for each tile, and the letter that it stands for.
using Alphabet = std::vector<std::pair<std::string, char>>;

/// Each of `typed` stands for the letter at the same place in `meant`.
Alphabet alphabet_of(std::string_view typed, std::string_view meant);
/// From "0=floor,1=wall,space=floor". Throws `InputError`.
Alphabet parse_alphabet(std::string_view text);

/// Reads rows of tiles as people type them: bare, spaced, as CSV or as a Python list. Throws
/// `PlacedError`, which ends with `hint` where another alphabet might help.
GridMap parse_map(std::string_view text, const Alphabet& alphabet, std::string_view hint = "");

}  // namespace qtab
