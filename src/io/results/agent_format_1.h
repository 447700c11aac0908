#pragma once

#include <sstream>

#include "io/codecs/safetensors.h"
#include "qtab/algorithms/detail/named_arrays.h"

namespace qtab {

/// Format 1 held records as raw structs. This gives their members the names of later formats.
inline NamedArrays arrays_of_format_1(const TensorReader& file) {
  NamedArrays named;
  // A member is a 64-bit word, a double if its name starts with '~', or 32 bits if with '/'.
  const auto split = [&](const char* tensor, const std::string& list, const std::string& members) {
    const auto halves = file.items<std::uint32_t>(tensor, "U64", TensorReader::kAnyRows);
    for (auto half = halves.begin(); half != halves.end();) {
      std::istringstream layout(members);
      for (std::string member; layout >> member;) {
        const bool wide = member[0] != '/';
        if (halves.end() - half < (wide ? 2 : 1)) refuse_damaged(tensor);
        auto& array = named.arrays[list + '.' + member.substr(member.find_first_not_of("~/"))];
        array.real = member[0] == '~';
        array.words.push_back(*half++);
        if (wide) array.words.back() |= std::uint64_t{*half++} << 32;
      }
    }
  };
  const std::string totals =
      " episodes steps finished_steps successes ~total_return watched_visits watched_choices ";
  split("progress", "progress",
        "agent_stream_low agent_stream_high world_stream_low world_stream_high state next_choice "
        "~epsilon ~alpha ~episode_return" +
            totals);
  split("history", "history", totals + "~epsilon");
  split("experience", "model", "/state /action /next_state /terminated ~reward ~priority");
  if (file.text("settings.algorithm").ends_with("lambda")) {
    split("footprints", "traces", "/state /action ~eligibility ~alpha");
  } else {
    split("footprints", "pending", "/state /action ~reward unused");
    named.arrays.erase("pending.unused");
  }
  return named;
}

}  // namespace qtab
