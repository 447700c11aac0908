#pragma once

#include <string>
#include <vector>

#include "io/codecs/json_document.h"
#include "qtab/worlds/world.h"

// A world's looks are its layout and its names, which exports and saved agents store alike.
namespace qtab {

std::vector<std::string> looks_keys();
Json looks_json(const World& world);
/// Throws `InputError` unless they fit the world's model.
void read_looks(const JsonField& document, World& world);

/// A stored step is its state, action, reward, next state and whether it terminated.
inline constexpr std::size_t kStepFields = 5;
std::array<double, kStepFields> fields_of(const LoggedStep& step);
/// From such steps, end to end. Throws `InputError` unless they fit the world's model.
void restore_log(World& world, std::span<const double> fields, std::uint64_t starts_seen);

/// On one line, with any bytes that are not UTF-8 replaced.
std::string dump_json(const Json& value);

}  // namespace qtab
