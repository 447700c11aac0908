#pragma once

#include <string_view>

namespace qtab {

/// Throws `PlacedError` for a TOML text that nests too deeply or has too many values. toml++ would
/// recurse once for each part of a dotted key, and takes quadratic time over many tables.
void check_toml_limits(std::string_view text);

}  // namespace qtab
