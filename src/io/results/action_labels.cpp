#include "qtab/io/results/action_labels.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "worlds/text.h"

namespace qtab {
namespace {

using Words = std::vector<std::string>;
using Columns = std::optional<std::vector<std::size_t>>;
/// The action that each label stands for, if any.
using Meanings = std::vector<std::optional<std::size_t>>;

/// The first three of a row are also ways to spell it short. The rest are known only whole.
constexpr std::size_t kShortSpellings = 3;
constexpr std::array<std::array<std::string_view, 7>, 4> kDirectionWords = {
    {{"left", "west", "<", "←", "⬅", "◀", "◄"},
     {"down", "south", "v", "↓", "⬇", "▼", "bottom"},
     {"right", "east", ">", "→", "➡", "▶", "►"},
     {"up", "north", "^", "↑", "⬆", "▲", "top"}}};

enum class Glyph { kOther, kDigit, kSmall, kCapital, kSign, kTrailingByte };

Glyph glyph_of(char letter) {
  if (letter >= '0' && letter <= '9') return Glyph::kDigit;
  if (letter >= 'a' && letter <= 'z') return Glyph::kSmall;
  if (letter >= 'A' && letter <= 'Z') return Glyph::kCapital;
  if ((letter & 0xc0) == 0x80) return Glyph::kTrailingByte;
  const bool is_sign = (letter & 0x80) != 0 || letter == '<' || letter == '>' || letter == '^';
  return is_sign ? Glyph::kSign : Glyph::kOther;
}

/// "Q(s, moveUp2)" has q, s, move, up and 2. Each character outside ASCII is a word, as are < > ^.
Words words_of(std::string_view label) {
  constexpr std::size_t kLongestLabel = 100;
  Words words;
  Glyph before = Glyph::kOther;
  for (const char letter : label.substr(0, kLongestLabel)) {
    const Glyph glyph = glyph_of(letter);
    const bool goes_on = (glyph == before && glyph != Glyph::kSign) ||
                         (before == Glyph::kCapital && glyph == Glyph::kSmall) ||
                         (before == Glyph::kSign && glyph == Glyph::kTrailingByte);
    before = glyph;
    if (glyph == Glyph::kOther) continue;
    if (!goes_on) words.emplace_back();
    words.back() += lower_case({&letter, 1});
  }
  return words;
}

std::string joined_words(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += word;
  return text;
}

/// The row of `kDirectionWords` that an action's name has, if it has just one.
std::optional<std::size_t> direction_in(const Words& name) {
  std::set<std::size_t> found;
  for (std::size_t way = 0; way < kDirectionWords.size(); ++way) {
    for (const std::string_view word : kDirectionWords[way]) {
      const bool initial = name.size() == 1 && word.size() > 1 && (word[0] & 0x80) == 0 &&
                           name[0] == word.substr(0, 1);
      if (initial || std::count(name.begin(), name.end(), word) > 0) found.insert(way);
    }
  }
  return found.size() == 1 ? std::optional(*found.begin()) : std::nullopt;
}

class ActionWords {
 public:
  explicit ActionWords(const World& world) {
    std::map<std::size_t, std::vector<std::size_t>> by_direction;
    for (const std::string& name : world.action_names) {
      const Words words = words_of(name);
      const std::size_t action = spellings_.size();
      spellings_.emplace_back().fill(joined_words(words));
      whole_.emplace(lower_case(name), action);
      meanings_[joined_words(words)].insert(action);
      if (const auto way = direction_in(words)) by_direction[*way].push_back(action);
    }
    for (auto& [way, actions] : by_direction) {
      // Beside "up", "pick up" is no direction.
      std::erase_if(actions, [&, several = actions.size() > 1](std::size_t action) {
        return several && words_of(world.action_names[action]).size() > 1;
      });
      if (actions.size() != 1) continue;
      const auto& words = kDirectionWords[way];
      std::copy_n(words.begin(), kShortSpellings, spellings_[actions[0]].begin());
      // A lone V more often heads the states' values.
      for (const std::string_view word : words) {
        if (word != "v") meanings_.try_emplace(std::string(word), std::set{actions[0]});
      }
    }
  }

  /// The action with the longest name that is a run of the label's words.
  std::optional<std::size_t> named_in(const std::string& label) const {
    if (const auto same = whole_.find(lower_case(label)); same != whole_.end()) return same->second;
    const Words words = words_of(label);
    for (std::size_t count = words.size(); count > 0; --count) {
      std::set<std::size_t> found;
      for (auto first = words.begin(); std::size_t(words.end() - first) >= count; ++first) {
        const auto meaning = meanings_.find(joined_words({first, first + count}));
        if (meaning != meanings_.end())
          found.insert(meaning->second.begin(), meaning->second.end());
      }
      if (!found.empty()) return found.size() == 1 ? std::optional(*found.begin()) : std::nullopt;
    }
    return {};
  }

  /// The one action whose spelling of this kind starts with the label's last word.
  std::optional<std::size_t> shortened_in(const std::string& label, std::size_t kind) const {
    const Words words = words_of(label);
    if (words.empty()) return {};
    const auto fits = [&](const auto& spelling) {
      return spelling[kind].starts_with(words.back());
    };
    if (std::count_if(spellings_.begin(), spellings_.end(), fits) != 1) return {};
    return std::find_if(spellings_.begin(), spellings_.end(), fits) - spellings_.begin();
  }

 private:
  std::map<std::string, std::size_t> whole_;
  std::map<std::string, std::set<std::size_t>> meanings_;
  std::vector<std::array<std::string, kShortSpellings>> spellings_;  ///< By action.
};

Columns one_each(const Meanings& meanings, std::size_t actions) {
  const std::size_t none = meanings.size();
  std::vector<std::size_t> columns(actions, none);
  for (std::size_t column = 0; column < meanings.size(); ++column) {
    const auto action = meanings[column];
    if (!action) continue;
    if (*action >= actions || columns[*action] != none) return {};
    columns[*action] = column;
  }
  return std::count(columns.begin(), columns.end(), none) == 0 ? Columns(columns) : std::nullopt;
}

/// Labels that differ only in a last number, which counts the actions from 0 or from 1.
Columns by_numbers(std::span<const std::string> labels, std::size_t actions) {
  constexpr std::size_t kMostSeries = 8;
  std::map<std::string, Meanings> by_stem;
  for (std::size_t column = 0; column < labels.size(); ++column) {
    Words words = words_of(labels[column]);
    const auto number = words.empty() ? std::nullopt : parse_index(words.back());
    if (!number || labels[column].starts_with('-')) continue;
    words.pop_back();
    if (by_stem.size() > kMostSeries) return {};
    by_stem.try_emplace(joined_words(words), labels.size()).first->second[column] = number;
  }
  std::vector<Columns> found;
  for (auto& [stem, numbers] : by_stem) {
    if (std::count(numbers.begin(), numbers.end(), std::optional<std::size_t>(0)) == 0) {
      for (auto& number : numbers) number = number ? std::optional(*number - 1) : number;
    }
    if (Columns columns = one_each(numbers, actions)) found.push_back(std::move(columns));
  }
  return found.size() == 1 ? found[0] : std::nullopt;
}

std::string shortened_list(std::span<const std::string> texts) {
  constexpr std::size_t kMostListed = 8;
  std::string list;
  for (std::size_t i = 0; i < std::min(texts.size(), kMostListed); ++i) {
    list += (i > 0 ? ", " : "") + quote(texts[i]);
  }
  return texts.size() > kMostListed ? list + ", ..." : list;
}

}  // namespace

Columns match_actions(std::span<const std::string> labels, const World& world) {
  constexpr std::size_t kMostShortened = 64;
  const std::size_t actions = world.model.actions();
  if (labels.size() < actions) return {};
  const ActionWords words(world);
  Meanings named;
  named.reserve(labels.size());
  for (const std::string& label : labels) named.push_back(words.named_in(label));
  if (Columns columns = one_each(named, actions)) return columns;
  // A header keeps to one kind, so S is south only among N, E and W.
  for (std::size_t kind = 0; kind < kShortSpellings && actions <= kMostShortened; ++kind) {
    Meanings meanings = named;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      if (!meanings[i]) meanings[i] = words.shortened_in(labels[i], kind);
    }
    if (Columns columns = one_each(meanings, actions)) return columns;
  }
  return by_numbers(labels, actions);
}

std::size_t actions_named(std::span<const std::string> labels, const World& world) {
  const ActionWords words(world);
  return std::count_if(labels.begin(), labels.end(),
                       [&](const std::string& label) { return words.named_in(label).has_value(); });
}

Warning header_unmatched(std::span<const std::string> labels, const World& world) {
  std::vector<std::string> names(world.model.actions());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = world.action_name(Action(i));
  return {"header-unmatched",
          fmt::format("The table's header has {}, which does not name each action once. Its "
                      "columns were taken in the world's order: {}. If that is wrong, head them "
                      "with those names.",
                      shortened_list(labels), shortened_list(names))};
}

}  // namespace qtab
