#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worlds/text.h"

namespace qtab {

struct CsvCell {
  std::string text;    ///< Without its quotes, or the spaces around it.
  const char* source;  ///< Where it starts in the file.
};

using CsvRow = std::vector<CsvCell>;

/// A table's lines, less comments and blank ones, whose cells are split off when needed.
class CsvText {
 public:
  explicit CsvText(std::string_view text);

  const std::vector<std::string_view>& lines() const { return lines_; }
  /// Without their '#'.
  const std::vector<std::string_view>& comments() const { return comments_; }
  /// ';', '\t', ',', '|', or ' ' for any run of spaces.
  char delimiter() const { return delimiter_; }
  /// Takes the delimiter from this line.
  void split_like(std::string_view line);

  /// Takes for rows the comments below this header that look like its rows, as where states are
  /// named #1 and #2. Throws `PlacedError` if one may as well be a row that was put out of use.
  void admit_hash_rows(std::string_view header);

  /// A cell's finite number, which may be a fraction or a percentage. Throws `PlacedError`.
  double number(const CsvCell& cell, std::string_view what) const;
  std::size_t offset_of(const char* source) const { return source - text_.data(); }

  /// At least one cell.
  CsvRow split(std::string_view line) const;

  /// Throws `PlacedError`.
  [[noreturn]] void refuse(const char* source, const std::string& cause) const;

 private:
  std::string_view text_;
  std::vector<std::string_view> lines_;
  std::vector<std::string_view> comments_;
  char delimiter_ = ' ';
  mutable std::optional<bool> has_decimal_commas_;
};

/// A number with a decimal point or a decimal comma.
std::optional<double> parse_either_mark(std::string text);

/// The number of cells up to the last that is not empty.
std::size_t filled_width(const CsvRow& row);

/// The labels in a line that is not split as the rows are, such as "actions: [Q(s, up), ...]".
std::vector<std::string> labels_in(std::string_view line);

/// What `csv_field` puts between its quotes.
std::string csv_contents(std::string_view text);

}  // namespace qtab
