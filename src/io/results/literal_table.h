#pragma once

#include "io/codecs/number_array.h"
#include "qtab/worlds/world.h"

namespace qtab {

/// The table in JSON or in Python's print of it: nested lists, or dicts by state, by action or by
/// both. An action's name reads as its number, and what is left out as NaN. In a result document,
/// it is the entry `key`. Nothing if the text is of another kind. Throws `InputError`.
std::optional<NumberArray> parse_literal_table(std::string_view text, const World& world,
                                               const char* key);

}  // namespace qtab
