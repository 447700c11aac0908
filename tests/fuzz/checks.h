#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "qtab/io/worlds/world_json.h"
#include "qtab/model/errors.h"

namespace qtab {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

/// What `read` returns, or nothing if it refuses its input properly.
template <class Read>
auto unless_refused(const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const InputError& error) {
    require(printable(error.what()) == error.what(), "a refusal is one printable line");
    return std::nullopt;
  }
}

inline std::string exported(const World& world) {
  std::string text;
  export_world(world, [&](std::string_view piece) { text += piece; });
  return text;
}

/// Whatever a reader accepts must survive being written and read again.
inline void check_accepted(std::optional<World> world) {
  // Large worlds would only slow the search.
  if (!world || world->model.pairs() + world->model.outcomes().size() > 500) return;
  const std::string text = exported(*world);
  require(exported(parse_json_world(text, "export")) == text, "an export reads back the same");
  read_presentation(presentation_json(*world), *world);
  require(exported(*world) == text, "a presentation reads back the same");
}

}  // namespace qtab
