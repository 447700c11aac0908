#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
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

/// The user's input is at fault. The message is one line that names the cause and the place.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const Message& message)
      : std::runtime_error(message.text), mentions(message.mentions) {}

  std::vector<Mention> mentions;  ///< The settings that `what()` names.
};

/// A fault in one state, or in one of its actions, which whoever knows their labels can word anew.
class PairError : public InputError {
 public:
  /// A negative `action` stands for none.
  PairError(std::uint32_t state, std::int32_t action, const std::string& cause);

  std::uint32_t state;
  std::int32_t action;
  const char* cause() const { return what() + cause_begins_; }

 private:
  std::size_t cause_begins_;
};

/// Work with no useful partial result was stopped through its `StopFlag`.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

/// Set from any thread, or from a signal handler, to stop long work.
using StopFlag = std::atomic<bool>;

inline bool is_set(const StopFlag* flag) {
  return flag != nullptr && flag->load(std::memory_order_relaxed);
}

/// Users' text with control characters and invalid UTF-8 escaped, safe for a terminal.
std::string printable(std::string_view text);

/// `printable(text)` in single quotes, shortened if long, for messages.
std::string quote(std::string_view text);

/// "unknown `what` 'name'; did you mean 'nearest'?", or, where none is near, the choices if they
/// are few.
Message unknown_name(const Message& what, std::string_view name,
                     std::span<const std::string> known);

}  // namespace qtab
