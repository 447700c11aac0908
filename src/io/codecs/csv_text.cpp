#include "io/codecs/csv_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "qtab/io/results/table_csv.h"

namespace qtab {
namespace {

// A comma comes late, since beside a semicolon or a tab it is a decimal mark.
char find_delimiter(std::string_view line) {
  std::string unquoted;
  bool quoted = false;
  for (const char letter : line) {
    quoted ^= letter == '"';
    if (!quoted) unquoted += letter;
  }
  for (const char delimiter : {';', '\t', '|', ','}) {
    if (unquoted.find(delimiter) != std::string::npos) return delimiter;
  }
  return ' ';
}

/// A spreadsheet's failed cell starts like a comment, and a Markdown fence does not.
bool is_comment(std::string_view line) {
  for (const char* failed : {"#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"}) {
    if (line.starts_with(failed)) return false;
  }
  return line.starts_with('#') || line.starts_with("```");
}

/// Whether the mark may stand between thousands.
bool could_group(std::string_view number, char mark) {
  const std::size_t place = number.find(mark);
  return place != number.npos && number.size() - place == 4 && !trim(number, "-").starts_with('0');
}

/// Moves the quoted text that starts `line` to `cell`. False if the quote is never closed.
bool take_quoted(std::string_view& line, std::string& cell) {
  while (true) {
    const std::size_t closing = line.find('"', 1);
    if (closing == std::string_view::npos) return false;
    cell += line.substr(1, closing - 1);
    line.remove_prefix(closing + 1);
    if (!line.starts_with('"')) return true;
    cell += '"';
  }
}

}  // namespace

CsvText::CsvText(std::string_view text) : text_(text) {
  const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
  while (!text.empty()) {
    const auto line =
        text.substr(0, std::find_if(text.begin(), text.end(), ends_line) - text.begin());
    const std::string_view content = trim(line, " ");
    if (is_comment(content)) {
      comments_.push_back(trim(content, "#` "));
    } else if (!content.empty()) {
      lines_.push_back(line);
    }
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  // Titles and notes lie at the ends.
  if (!lines_.empty()) delimiter_ = find_delimiter(lines_[lines_.size() / 2]);
}

void CsvText::split_like(std::string_view line) { delimiter_ = find_delimiter(line); }

void CsvText::admit_hash_rows(std::string_view header) {
  const auto cells = [&](std::string_view line) {
    return std::count(line.begin(), line.end(), delimiter_);
  };
  const bool labels_have_hashes = text_.find(std::string{delimiter_, '#'}) != text_.npos;
  const std::size_t before = lines_.size();
  for (const std::string_view comment : comments_) {
    if (comment.data() <= header.data() || comment.data()[-1] != '#' ||
        cells(comment) < cells(header))
      continue;
    const std::string_view row(comment.data() - 1, comment.size() + 1);
    if (!labels_have_hashes) {
      refuse(
          row.data(),
          "this may be a row or a comment; put its first cell in quotes, or a space after the #");
    }
    lines_.push_back(row);
  }
  std::inplace_merge(lines_.begin(), lines_.begin() + std::ptrdiff_t(before), lines_.end(),
                     [](auto a, auto b) { return a.data() < b.data(); });
}

double CsvText::number(const CsvCell& cell, std::string_view what) const {
  std::string_view text = cell.text;
  const bool percent = text.ends_with('%');
  if (percent) text.remove_suffix(1);
  auto number = parse_fraction(text);
  if (delimiter_ == ';' && could_group(text, '.')) {
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    const auto is_decimal_comma = [&](char first, char second) {
      return first == ',' && is_digit(second);
    };
    if (!has_decimal_commas_)
      has_decimal_commas_ =
          std::adjacent_find(text_.begin(), text_.end(), is_decimal_comma) != text_.end();
    if (*has_decimal_commas_)
      refuse(cell.source,
             quote(text) + " is ambiguous; use one decimal mark and no thousands separator");
  }
  if (!number) {
    if (could_group(text, ',') && delimiter_ != ';') {
      refuse(cell.source,
             quote(text) + " is ambiguous; use a decimal point and no thousands separator");
    }
    number = parse_either_mark(std::string(text));
  }
  if (!number || !std::isfinite(*number)) {
    refuse(cell.source, fmt::format("{} must be a finite number, not {}", what,
                                    text.empty() ? "nothing" : quote(cell.text)));
  }
  return percent ? *number / 100 : *number;
}

CsvRow CsvText::split(std::string_view line) const {
  CsvRow row;
  row.reserve(8);
  for (line = trim(line, " ");; line.remove_prefix(1)) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    const char* const source = line.data();
    std::string cell;
    if (line.starts_with('"') && !take_quoted(line, cell))
      refuse(source, "a quote is never closed");
    const std::string_view plain = line.substr(0, line.find(delimiter_));
    row.push_back(
        {std::string(trim(cell.empty() ? plain : std::string_view(cell += plain))), source});
    line.remove_prefix(plain.size());
    if (line.empty()) return row;
  }
}

void CsvText::refuse(const char* source, const std::string& cause) const {
  throw PlacedError(place_of(text_, source - text_.data()), cause);
}

std::optional<double> parse_either_mark(std::string text) {
  std::replace(text.begin(), text.end(), ',', '.');
  if (text.starts_with("\u2212")) text.replace(0, 3, "-");
  return parse_number(text);
}

std::size_t filled_width(const CsvRow& row) {
  std::size_t width = row.size();
  while (width > 0 && row[width - 1].text.empty()) --width;
  return width;
}

std::vector<std::string> labels_in(std::string_view line) {
  const std::size_t colon = line.find(": ");
  if (colon < line.find_first_of(",;|\t") && line.rfind(':') == colon)
    line.remove_prefix(colon + 1);
  line = trim(line);
  if (line.find_first_of("[({") == 0) line = trim(line.substr(1, line.size() - 2));
  // What is in brackets belongs to one label, whatever it holds.
  std::string outside(line);
  int depth = 0;
  for (char& letter : outside) {
    depth += int{letter == '(' || letter == '['} - int{letter == ')' || letter == ']'};
    if (depth > 0) letter = '_';
  }
  const char delimiter = find_delimiter(outside);
  std::vector<std::string> labels;
  for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
    end = outside.find(delimiter, start);
    const std::string_view label = trim(line.substr(start, end - start), " \"'");
    if (!label.empty() || delimiter != ' ') labels.emplace_back(label);
  }
  while (!labels.empty() && labels.back().empty()) labels.pop_back();
  return labels;
}

std::string csv_contents(std::string_view text) {
  const std::string shown = printable(text);
  // A spreadsheet would run a formula; an apostrophe makes it text.
  const bool is_number =
      shown.find_first_not_of("0123456789.", 1) == shown.npos && parse_number(shown);
  return trim(shown).find_first_of("=+-@") == 0 && !is_number ? "'" + shown : shown;
}

std::string csv_field(std::string_view text) {
  std::string contents = csv_contents(text);
  if (contents.find_first_of(",;|\"#") == std::string::npos) return contents;
  std::string quoted = "\"";
  for (const char letter : contents) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace qtab
