#include "view/report/markup.h"

#include <fmt/format.h>

#include <cmath>

#include "embedded/kPictureStyle.h"
#include "qtab/model/errors.h"
#include "qtab/view/text.h"

namespace qtab::report {

std::string clipped(std::string_view text, std::size_t most) {
  constexpr std::size_t kLongestCharacter = 4;
  std::string result = printable(text.substr(0, kLongestCharacter * (most + 1)));
  std::size_t characters = 0;
  for (std::size_t i = 0; i < result.size(); ++i) {
    if ((result[i] & 0xc0) != 0x80 && ++characters > most) return result.substr(0, i) + "…";
  }
  return result;
}

std::string escaped(std::string_view text, std::size_t most) {
  std::string result;
  for (const char c : clipped(text, most)) {
    if (c == '<' || c == '>' || c == '&' || c == '"') {
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  // The only two characters that are printable but not allowed in XML.
  for (const std::string_view banned : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (auto at = result.find(banned); at != result.npos; at = result.find(banned, at)) {
      result.replace(at, banned.size(), "?");
    }
  }
  return result;
}

std::string titled(std::string_view name, std::size_t most, std::string_view topic) {
  if (name.empty()) return std::string(topic);
  return fmt::format("{}: {}", clipped(name.substr(name.rfind('/') + 1), most), topic);
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '<' || c == '"' || c == '\\' || c == '\n') {
      result += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      result += c;
    }
  }
  return result + '"';
}

std::string element(std::string_view tag, std::string_view classes, std::string_view markup) {
  if (classes.empty()) return fmt::format("<{0}>{1}</{0}>", tag, markup);
  return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, classes, markup);
}

std::string note(std::string_view text) {
  return text.empty() ? "" : element("p", "note", escaped(text));
}

std::string table(std::string_view classes, const std::vector<std::string>& titles,
                  std::string_view rows_markup) {
  std::string head;
  for (const std::string& title : titles) head += element("th", "", escaped(title, kLongestName));
  return fmt::format(R"(<div class="scroller" tabindex="0"><table class="{}">)"
                     "<thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>\n",
                     classes, head, rows_markup);
}

std::string drawing(Point size, std::string_view title, std::string_view markup) {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="qtab" role="img" aria-label="{2}" )"
      R"(width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}">{3}{4}{5}</svg>)"
      "\n",
      size.x, size.y, escaped(title), box({0, 0}, size, R"(class="paper")"),
      label({12, 20}, "title", clipped(title, static_cast<std::size_t>(size.x / 8))), markup);
}

std::string standalone(std::string drawing) {
  return drawing.insert(drawing.find('>') + 1, element("style", "", embedded::kPictureStyle));
}

std::string label(Point at, std::string_view classes, std::string_view text) {
  return fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}" dy=".35em">{}</text>)", classes,
                     at.x, at.y, escaped(text));
}

std::string box(Point corner, Point size, std::string_view attributes) {
  return fmt::format(R"(<rect x="{:.5g}" y="{:.5g}" width="{:.5g}" height="{:.5g}" {}/>)", corner.x,
                     corner.y, size.x, size.y, attributes);
}

std::string path(std::string_view classes, std::string_view outline) {
  return fmt::format(R"(<path class="{}" d="{}"/>)", classes, outline);
}

double label_width(std::string_view text) { return 6.8 * text_width(text); }

std::string brief_number(double value) {
  const double size = std::abs(value);
  if (std::isinf(value)) return value > 0 ? "∞" : "-∞";
  if (size >= 1e6 || (size > 0 && size < 0.001)) return fmt::format("{:.0e}", value);
  return number_text(size < 1 ? std::round(1000 * value) / 1000 : value, 3);
}

}  // namespace qtab::report
