#include "qtab/view/figure_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "qtab/view/text.h"

namespace qtab {
namespace {

std::string with_spaces(std::string_view name) {
  std::string words(name);
  std::replace(words.begin(), words.end(), '_', ' ');
  return words;
}

}  // namespace

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

std::string figure_label(Figure figure) {
  std::string label = with_spaces(kFigures[figure].name);
  if (const auto mean = label.find(" mean"); mean != std::string::npos) label.erase(mean, 5);
  return label;
}

std::string figure_title(Figure figure) { return capitalised(figure_label(figure)); }

std::string figure_text(Figure figure, double value, int digits) {
  if (std::isinf(value)) return value > 0 ? "unbounded" : "-unbounded";
  return kFigures[figure].is_percentage() ? percent_text(value) : number_text(value, digits);
}

std::string missing_runs_text(std::uint64_t runs) { return "none in " + count_text(runs); }

std::string training_sentence(const Reading& reading) {
  if (reading.recent.episodes == 0) return "No episode to average finished.";
  std::string sentence;
  for (const Figure figure : kRunFigures) {
    const FigureInfo& info = kFigures[figure];
    const double value = info.take(reading);
    if (info.of_the_policy() || info.unit == FigureInfo::kCount || std::isnan(value)) continue;
    const std::string phrase =
        info.phrase.empty() ? with_spaces(info.key()) + " {value}" : std::string(info.phrase);
    const int digits = info.unit == FigureInfo::kLength ? 3 : 4;
    sentence += sentence.empty() ? "" : ", ";
    sentence +=
        fmt::format(fmt::runtime(phrase), fmt::arg("value", figure_text(figure, value, digits)));
  }
  return capitalised(sentence) + '.';
}

std::vector<PolicyFigure> policy_figures(const Score& score, const Optimum& optimal,
                                         const Settings& settings) {
  const Reading reading{.greedy = score, .optimal = optimal};
  Reading at_best{.greedy = optimal.policy, .optimal = optimal};
  at_best.greedy.value = optimal.value;
  std::vector<PolicyFigure> shown;
  for (const Figure figure : kRunFigures) {
    const FigureInfo& info = kFigures[figure];
    const double value = info.take(reading);
    const bool has_optimum = info.optimum != nullptr;
    if (!info.of_the_policy() || figure == kGap || (std::isnan(value) && !has_optimum)) continue;
    const std::string phrase = with_spaces(info.phrase.empty() ? info.key() : info.phrase);
    shown.push_back(
        {fmt::format(fmt::runtime(phrase), fmt::arg("gamma", settings.gamma),
                     fmt::arg("limit", counted(settings.max_steps.value(), "step"))),
         figure_text(figure, value, 6),
         std::isnan(info.take(at_best)) ? "" : figure_text(figure, info.take(at_best), 6)});
  }
  return shown;
}

std::vector<Figure> ranking_columns(Figure ranked_by, std::initializer_list<Figure> leading) {
  std::vector<Figure> columns = {ranked_by};
  for (const std::span<const Figure> figures : {std::span(leading), kRunFigures}) {
    for (const Figure figure : figures) {
      const bool listed = std::count(columns.begin(), columns.end(), figure) > 0;
      if (!listed && kFigures[figure].unit != FigureInfo::kCount) columns.push_back(figure);
    }
  }
  return columns;
}

}  // namespace qtab
