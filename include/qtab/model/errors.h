#pragma once

#include <atomic>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "qtab/model/message.h"

namespace qtab {

/// The user's input is at fault. The message is one line that names the cause and the place.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const Message& message)
      : std::runtime_error(message.text), mentions(message.mentions) {}

  std::vector<Mention> mentions;  ///< The settings that `what()` names.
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
