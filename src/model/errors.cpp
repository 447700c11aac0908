#include "qtab/model/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace qtab {
namespace {

constexpr std::size_t kLongestQuote = 200;
constexpr std::size_t kMostChoices = 16;

/// The length of the printable UTF-8 character that starts `text`, or 0.
std::size_t printable_prefix(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80) return byte(0) >= 0x20 && byte(0) != 0x7f ? 1 : 0;
  const std::size_t length = byte(0) >= 0xf0 ? 4 : byte(0) >= 0xe0 ? 3 : 2;
  if (byte(0) < 0xc0 || byte(0) > 0xf4 || text.size() < length) return 0;
  char32_t code = byte(0) & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte(i) & 0x3f);
  }
  const char32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < least || code > 0x10ffff || surrogate || reorders ? 0 : length;
}

/// Levenshtein distance, ignoring letter case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

Message& Message::operator+=(const Message& more) {
  for (const auto& [name, value, begin, end] : more.mentions) {
    mentions.push_back({name, value, text.size() + begin, text.size() + end});
  }
  text += more.text;
  return *this;
}

PairError::PairError(std::uint32_t state, std::int32_t action, const std::string& cause)
    : InputError(action < 0 ? fmt::format("state {}: {}", state, cause)
                            : fmt::format("state {}, action {}: {}", state, action, cause)),
      state(state),
      action(action),
      cause_begins_(std::string_view(what()).size() - cause.size()) {}

Message mention(const std::string& name, const std::string& value) {
  Message message(value.empty() ? name : name + '=' + value);
  message.mentions.push_back({name, value, 0, message.text.size()});
  return message;
}

std::string as_flag(const Mention& setting) {
  std::string flag = "--" + setting.name;
  std::replace(flag.begin(), flag.end(), '_', '-');
  return setting.value.empty() || setting.value == "true" ? flag : flag + ' ' + setting.value;
}

std::string respelled(std::string_view text, std::span<const Mention> mentions,
                      const Spelling& spelling) {
  std::string result;
  std::size_t done = 0;
  for (const Mention& setting : mentions) {
    result.append(text.substr(done, setting.begin - done)).append(spelling(setting));
    done = setting.end;
  }
  return result.append(text.substr(done));
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_prefix(text);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string quote(std::string_view text) {
  return fmt::format("'{}{}'", printable(text.substr(0, kLongestQuote)),
                     text.size() > kLongestQuote ? "..." : "");
}

Message unknown_name(const Message& what, std::string_view name,
                     std::span<const std::string> known) {
  Message opening = "unknown " + what + " " + quote(name);
  if (known.empty()) return opening + "; there are none";
  name = name.substr(0, kLongestQuote);
  const auto distance = [&](const std::string& candidate) {
    // A name cut short, or with its start left off, is near however many letters it lacks.
    const auto alike = [](unsigned char a, unsigned char b) {
      return std::tolower(a) == std::tolower(b);
    };
    const bool part =
        name.size() >= 3 && std::search(candidate.begin(), candidate.end(), name.begin(),
                                        name.end(), alike) != candidate.end();
    const std::size_t edits = edit_distance(name, candidate);
    return part ? std::min<std::size_t>(edits, 2) : edits;
  };
  const auto nearest = std::min_element(
      known.begin(), known.end(), [&](auto& a, auto& b) { return distance(a) < distance(b); });
  if (distance(*nearest) <= std::max<std::size_t>(name.size() / 3, 2)) {
    return opening + fmt::format("; did you mean {}?", quote(*nearest));
  }
  if (known.size() > kMostChoices) return opening;
  return opening + "; choose from " + printable(fmt::format("{}", fmt::join(known, ", ")));
}

}  // namespace qtab
