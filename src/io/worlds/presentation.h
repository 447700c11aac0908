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

/// On one line, with any bytes that are not UTF-8 replaced.
std::string dump_json(const Json& value);

}  // namespace qtab
