#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qtab {

/// A place where a message names a setting, so that each front end can spell it in its own way.
struct Mention {
  std::string name;   ///< With underscores.
  std::string value;  ///< Empty if only the name is meant; "true" for a switch that is on.
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Text in which settings read `name` or `name=value`, with the places where they stand.
struct Message {
  std::string text;
  std::vector<Mention> mentions;

  Message(std::string plain) : text(std::move(plain)) {}
  Message(std::string_view plain) : text(plain) {}
  Message(const char* plain = "") : text(plain) {}

  Message& operator+=(const Message& more);
  friend Message operator+(Message first, const Message& second) {
    first += second;
    return first;
  }
};

/// A message that is just the setting.
Message mention(const std::string& name, const std::string& value = "");

using Spelling = std::function<std::string(const Mention&)>;
/// The command's spelling: "--max-steps 100".
std::string as_flag(const Mention& setting);

std::string respelled(std::string_view text, std::span<const Mention> mentions,
                      const Spelling& spelling);

}  // namespace qtab
