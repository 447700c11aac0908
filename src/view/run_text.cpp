#include "qtab/view/run_text.h"

#include <fmt/format.h>

#include "qtab/view/command_line.h"
#include "qtab/view/figure_text.h"
#include "qtab/view/policy_text.h"
#include "qtab/view/valuation_text.h"
#include "view/chart_text.h"

namespace qtab {
namespace {

std::string curve_text(const Run& run, const Palette& palette) {
  const auto& points = run.history.points;
  if (points.size() < 2) return "";
  // Success says more than return where the goal's reward is all there is.
  const bool by_success = run.names_goals() && run.totals().total_return == run.totals().successes;
  const std::size_t bins = std::min(points.size(), kChartColumns);
  std::vector<double> values;
  RunTotals from{};
  for (std::size_t bin = 1; bin <= bins; ++bin) {
    const RunTotals& to =
        bin == bins ? run.totals() : points[bin * points.size() / bins - 1].totals;
    const EpisodeMeans means = reading_between(from, to, by_success).training();
    values.push_back(by_success ? means.success : means.mean_return);
    from = to;
  }
  return fmt::format(
      "\n{}\n{}",
      palette(Ink::kBold, kFigures[by_success ? kTrainingSuccess : kTrainingReturn].curve_title),
      chart_text(values, by_success, "episode 1", count_text(run.totals().episodes)));
}

}  // namespace

std::string world_heading(const World& world, const Palette& palette) {
  std::vector<std::string> words = {palette(Ink::kBold, printable(world.name))};
  for (const auto& [key, value] : world.options) {
    words.push_back(printable(fmt::format("{}={}", key, value)));
  }
  words.push_back(fmt::format(
      "({}, {}{})", counted(world.model.states(), "state"),
      counted(world.model.actions(), "action"),
      world.logged_steps > 0 ? ", estimated from " + counted(world.logged_steps, "step") : ""));
  std::string text = flowed("World     ", words);
  if (world.random) {
    text +=
        paragraph("          ", "Random: a run draws it from its own seed, and solve from seed 0.");
  }
  for (const std::string& note : world.notes) text += paragraph("          ", note);
  return text;
}

std::string run_heading(const Run& run, const Palette& palette) {
  return (run.world ? world_heading(*run.world, palette) : "") +
         flowed("Settings  ", settings_words(run.settings)) +
         (run.state.survey
              ? fmt::format("Survey    chose q-init={:g} alpha-visits={:g} alpha-power={:g}\n",
                            run.state.survey->q_init, run.state.survey->alpha_visits,
                            run.state.survey->alpha_power)
              : "");
}

std::string evaluation_text(const World& world, const Evaluation& evaluation,
                            const Settings& settings, const Palette& palette) {
  const std::string policy =
      evaluation.policy.empty()
          ? ""
          : fmt::format(
                "\n{}\n{}", palette(Ink::kBold, capitalised(evaluation.kind) + " policy"),
                policy_text(world, evaluation.policy, evaluation.score.success, settings, palette));
  return policy + '\n' + verdict_text(world, evaluation, settings, palette);
}

std::string training_text(const Run& run, const Training& training, const Evaluation& evaluation,
                          const Palette& palette) {
  return fmt::format("Trained   {} and {} in {}\n", counted(run.totals().episodes, "episode"),
                     counted(run.totals().steps, "step"), seconds_text(training.seconds)) +
         paragraph("          ", training_sentence(training.reading)) + curve_text(run, palette) +
         evaluation_text(*run.world, evaluation, run.settings, palette);
}

std::string solution_text(const World& world, const ExactAnswer& answer, const Settings& settings,
                          const Palette& palette) {
  const Optimum& optimal = answer.optimal;
  std::vector<std::vector<std::string>> rows;
  for (const PolicyFigure& figure : policy_figures(optimal.policy, optimal, settings)) {
    rows.push_back({figure.label, figure.value});
  }
  const bool estimated = world.logged_steps > 0;
  const std::string other =
      estimated ? estimate_sentence(world) : best_return_sentence(optimal, settings);
  return fmt::format(
      "\n{}\n{}\n{}\n{}{}", palette(Ink::kBold, estimated ? "Chosen policy" : "Optimal policy"),
      policy_text(world, answer.solution.policy, optimal.policy.success, settings, palette, true),
      palette(Ink::kBold, fmt::format("Its {} figures", exactness(world))), aligned(rows, "<>"),
      other.empty() ? "" : paragraph("", other));
}

std::string warning_text(const Warning& warning, const Palette& palette) {
  return fmt::format("{}\n{}", palette(Ink::kBad, "warning: " + warning.code),
                     paragraph("  ", warning.spelled(as_flag)));
}

}  // namespace qtab
