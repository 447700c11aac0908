#include "view/report/sections.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "qtab/view/text.h"
#include "view/report/markup.h"

#include "qtab/view/figure_text.h"
#include "qtab/view/valuation_text.h"
#include "qtab/view/verdict_text.h"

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
    if (world->random) facts.emplace_back("drawn from each run's seed, or else seed 0");
    for (const auto& [key, value] : world->options) {
      facts.push_back(clipped(fmt::format("{}={}", key, value)));
    }
  }
  return element("h2", "", escaped(title)) +
         element("p", "facts", escaped(fmt::format("{}", fmt::join(facts, " · ")))) +
         note(world != nullptr ? fmt::format("{}", fmt::join(world->notes, ". ")) : "");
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
      fmt::format("{}{}{}", fmt::join(command, " "), again.needs_note() ? "  " : "",
                  again.needs_note() ? kPythonRecipeNote : "");
  return element("h3", "", command.empty() ? "Settings" : "To run it again") +
         (command.empty() ? "" : element("pre", "command", escaped(line, kLongestCommand))) +
         note(fmt::format("In effect: {}", fmt::join(settings, " ")));
}

std::string figure_card(const std::string& title, const std::string& figure,
                        const std::string& remark) {
  return element("div", "",
                 element("dt", "", escaped(capitalised(title))) +
                     element("dd", "figure", escaped(figure == "-" ? "unknown" : figure)) +
                     (remark.empty() ? "" : element("dd", "", escaped(remark))));
}

std::string verdict_line(Verdict verdict, const std::string& sentence) {
  return element("p",
                 verdict == Verdict::kShort     ? "verdict"
                 : verdict == Verdict::kUnknown ? "verdict plain"
                                                : "verdict good",
                 escaped(sentence));
}

std::string verdict_box(const World& world, const Assessment& assessment,
                        const Settings& settings) {
  const std::string_view kind = assessment.kind;
  // An optimum has nothing to be set beside.
  const bool compared = kind != "optimal" && kind != "chosen";
  const bool estimated = world.logged_steps > 0;
  std::string cards;
  for (const auto& [label, value, optimum] :
       policy_figures(assessment.score, assessment.optimal, settings)) {
    cards += figure_card(label, value,
                         !compared || optimum.empty()
                             ? ""
                             : (estimated ? "cautious best " : "optimal policy ") + optimum);
  }
  return (compared ? verdict_line(assessment.verdict, verdict_sentence(assessment)) : "") +
         element("dl", "figures", cards) +
         note(fmt::format(
             "{} {} {}",
             estimated
                 ? estimate_sentence(world)
                 : fmt::format(
                       "These are the {} policy's exact figures, worked out from the model.", kind),
             compared ? gap_sentence(assessment) : "",
             estimated ? "" : best_return_sentence(assessment.optimal, settings))) +
         warnings_list(assessment.warnings);
}

std::string words_table(const std::vector<std::vector<std::string>>& rows) {
  std::string body;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    std::string cells;
    for (const std::string& text : rows[row]) cells += element("td", "", escaped(text));
    body += element("tr", "", cells);
  }
  return rows.empty() ? "" : table("words", rows.front(), body);
}

std::string view_figure(std::string_view name, std::string_view drawing) {
  return fmt::format(R"(<figure data-view="{}">{}</figure>)", name, drawing);
}

std::string exact_view(const World& world, const Board& board, const Solution& solution) {
  if (solution.q.empty()) return "";
  Scene scene;
  board.paint(scene, {solution.q, {}, solution.policy});
  return view_figure(capitalised(exactness(world)),
                     board.draw(scene, kValueView,
                                world.logged_steps > 0 ? "cautious policy and estimated values"
                                                       : "optimal policy and exact values"));
}

std::string stage(const std::string& views, const std::string& side) {
  return element("div", "stage", element("div", "views", views) + element("div", "side", side));
}

}  // namespace qtab::report
