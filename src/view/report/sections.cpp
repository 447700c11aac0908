#include "view/report/sections.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "qtab/view/text.h"
#include "view/report/markup.h"

namespace qtab::report {
namespace {

/// Keeps a browser from breaking a line at a flag's dashes.
std::string with_whole_flags(std::string markup) {
  for (auto at = markup.find(" --"); at != markup.npos; at = markup.find(" --", at + 1)) {
    const std::size_t length = std::min(markup.find(' ', at + 1), markup.size()) - at - 1;
    markup.replace(at + 1, length, element("span", "flag", markup.substr(at + 1, length)));
  }
  return markup;
}

}  // namespace

double success_optimum(const World* world, const Settings& settings) {
  if (world == nullptr || !world->model.names_goals()) return kUnknown;
  return best_success(world->model, settings.max_steps.value(), effort_for(0));
}

Chart curve_chart(Figure figure) {
  const FigureInfo& info = kFigures[figure];
  return {std::string(info.curve_title), "", std::string(info.curve_axis), info.is_percentage()};
}

std::string curve_name(Figure figure) {
  const std::string_view key = kFigures[figure].key();
  return std::string(key.starts_with("mean_") ? key.substr(5) : key);
}

std::string heading(const World* world, std::string_view topic, std::vector<std::string> facts) {
  const std::string title = titled(world != nullptr ? world->name : "", kLongestName, topic);
  if (world != nullptr) {
    facts.insert(facts.begin(), {counted(world->model.states(), "state"),
                                 counted(world->model.actions(), "action")});
    for (const auto& [key, value] : world->options) {
      facts.push_back(clipped(fmt::format("{}={}", key, value)));
    }
  }
  return element("h2", "", escaped(title)) +
         element("p", "facts", escaped(fmt::format("{}", fmt::join(facts, " · "))));
}

std::string warnings_list(const std::vector<Warning>& warnings) {
  std::string markup;
  for (const Warning& warning : warnings) {
    markup += element("p", "warning",
                      element("strong", "", escaped(warning.code)) + ' ' +
                          with_whole_flags(escaped(warning.spelled(as_flag))));
  }
  return markup;
}

std::string chart_gallery(std::string_view title, const std::vector<Picture>& charts) {
  std::string markup;
  for (const Picture& chart : charts) markup += element("figure", "", chart.svg);
  return charts.empty() ? "" : element("h3", "", escaped(title)) + element("div", "charts", markup);
}

std::string recipe(const std::vector<std::string>& settings, const Recipe& again) {
  const std::vector<std::string>& command = again.words;
  constexpr std::size_t kLongestCommand = 50'000;
  const std::string line =
      fmt::format("{}{}{}", fmt::join(command, " "), again.in_python ? "  " : "",
                  again.in_python ? kPythonRecipeNote : "");
  return element("h3", "", command.empty() ? "Settings" : "To run it again") +
         (command.empty() ? "" : element("pre", "command", escaped(line, kLongestCommand))) +
         note(fmt::format("In effect: {}", fmt::join(settings, " ")));
}

}  // namespace qtab::report
