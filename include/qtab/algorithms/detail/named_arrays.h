#pragma once

#include <bit>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "qtab/model/errors.h"
#include "qtab/model/model.h"

namespace qtab {

/// Throws the `InputError` for a saved agent whose part of this name cannot be right.
[[noreturn]] inline void refuse_damaged(std::string_view what) {
  throw InputError("it is damaged: its " + printable(what) + " is missing or impossible");
}

/// Lists of records, stored as one array a field, under the name "LIST.FIELD". A record lists its
/// fields in a static `fields(visit, record)`, as calls of `visit(name, record.field)`.
///
/// A field that a file lacks is read as 0, so a record can gain one and old files still open.
struct NamedArrays {
  struct Array {
    bool real;  ///< Whether the words are the bits of doubles.
    std::vector<std::uint64_t> words;
  };
  std::map<std::string, Array> arrays;
  /// For checking the `state`, `action` and `next` of the records that are taken.
  std::size_t states = 0;
  std::function<bool(State, Action)> has_pair = {};

  template <class Record>
  void put(const std::string& list, std::span<const Record> records) {
    std::vector<Array*> columns;
    const Record blank{};
    Record::fields(
        [&]<class Field>(const char* name, Field) {
          columns.push_back(&(arrays[list + '.' + name] = {std::is_floating_point_v<Field>, {}}));
        },
        blank);
    for (const Record& record : records) {
      auto column = columns.begin();
      Record::fields([&](auto, auto field) { (*column++)->words.push_back(word_of(field)); },
                     record);
    }
  }

  /// Removes a list's arrays, so that what is left at the end is known to be unread.
  template <class Record>
  std::vector<Record> take(const std::string& list) {
    std::vector<std::vector<std::uint64_t>> columns;
    std::size_t count = 0;
    const Record blank{};
    Record::fields(
        [&]<class Field>(const char* name, Field) {
          columns.push_back(take_array(list + '.' + name, std::is_floating_point_v<Field>, count));
        },
        blank);
    std::vector<Record> records(count);
    for (std::size_t row = 0; row < count; ++row) {
      auto column = columns.begin();
      bool sound = true;
      Record::fields(
          [&](auto, auto& field) {
            if (!column->empty()) sound &= read_word((*column)[row], field);
            ++column;
          },
          records[row]);
      if (!sound || !in_world(records[row])) refuse_damaged(list);
    }
    return records;
  }

 private:
  /// Empty if it is absent. Its length must be `count`, or sets that if it is 0.
  std::vector<std::uint64_t> take_array(const std::string& name, bool real, std::size_t& count) {
    const auto entry = arrays.extract(name);
    if (entry.empty() || entry.mapped().words.empty()) return {};
    Array& array = entry.mapped();
    if (array.real != real || (count != 0 && count != array.words.size())) refuse_damaged(name);
    count = array.words.size();
    return std::move(array.words);
  }

  static std::uint64_t word_of(double field) { return std::bit_cast<std::uint64_t>(field); }
  static std::uint64_t word_of(std::integral auto field) { return field; }

  static bool read_word(std::uint64_t word, double& field) {
    return std::isfinite(field = std::bit_cast<double>(word));
  }
  template <std::integral Field>
  static bool read_word(std::uint64_t word, Field& field) {
    return word_of(field = static_cast<Field>(word)) == word;
  }

  bool in_world(const auto& record) const {
    if constexpr (requires { record.next; }) {
      if (record.next >= states) return false;
    }
    if constexpr (requires { record.action; }) return has_pair(record.state, record.action);
    return true;
  }
};

}  // namespace qtab
