#pragma once

#include <string>
#include <string_view>
#include <vector>

// The pieces of HTML and SVG that everything else is made of. A parameter called `markup` is
// trusted; one called `text` may be a user's, and is escaped.
namespace qtab::report {

inline constexpr std::size_t kLongestName = 48;
inline constexpr std::size_t kLongestText = 4000;

struct Point {
  double x;
  double y;
};

/// Printable, and cut short with an ellipsis if it has over `most` characters.
std::string clipped(std::string_view text, std::size_t most = kLongestName);
/// That, safe in an element or a quoted attribute.
std::string escaped(std::string_view text, std::size_t most = kLongestText);
/// "name: topic", with the name, which may be empty, freed of any folders and clipped.
std::string titled(std::string_view name, std::size_t most, std::string_view topic);
/// A JSON string that is safe inside a script element. `text` must be printable but for newlines.
std::string json_string(std::string_view text);

std::string element(std::string_view tag, std::string_view classes, std::string_view markup);
/// A paragraph of small print; nothing if there is no text.
std::string note(std::string_view text);
/// A table in a box that scrolls. `rows_markup` holds whole rows.
std::string table(std::string_view classes, const std::vector<std::string>& titles,
                  std::string_view rows_markup);

/// A drawing with its title in the top `kTitleHeight` units.
inline constexpr double kTitleHeight = 40;
std::string drawing(Point size, std::string_view title, std::string_view markup);
/// A drawing as a file of its own, with its styles inside.
std::string standalone(std::string drawing);

std::string label(Point at, std::string_view classes, std::string_view text);
std::string box(Point corner, Point size, std::string_view attributes);
std::string path(std::string_view classes, std::string_view outline);
/// About how wide a label is.
double label_width(std::string_view text);

/// At most six characters or so, to fit a cell.
std::string brief_number(double value);

}  // namespace qtab::report
