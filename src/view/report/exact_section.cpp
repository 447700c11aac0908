// Sections for results that needed no training.

#include <fmt/format.h>

#include <cmath>

#include "qtab/view/figure_text.h"
#include "qtab/view/valuation_text.h"
#include "view/report/board.h"
#include "view/report/q_table.h"
#include "view/report/sections.h"

namespace qtab::report {
namespace {

std::string valuation_table(const World& world, const Valuation& valuation) {
  constexpr std::size_t kMostStates = 500;
  const auto [rows, left_out] = valuation_rows(world, valuation, kMostStates);
  return words_table(rows) + note(left_out.empty() ? "" : capitalised(left_out) + '.');
}

/// A policy's own values, on the map or against the states' numbers, and in a table.
std::string valuation_markup(const World& world, const Valuation& valuation) {
  const Model& model = world.model;
  std::vector<Picture> pictures = state_charts(world, valuation);
  const bool drawn = !pictures.empty() && pictures.back().name == "values";
  const std::vector<Action>& actions = valuation.policy.actions;
  // A route would follow the first step's arrows for ever, which a horizon's policy does not.
  const bool staged = actions.size() > model.states();
  if (!drawn && !actions.empty() && (!staged || world.grid)) {
    std::vector<double> q(model.pairs());
    for (std::size_t pair = 0; pair < q.size(); ++pair)
      q[pair] = valuation.values[pair / model.actions()];
    const Sight sight{q, {}, std::span(actions).first(model.states())};
    const Board board(world, sight, {});
    Scene scene;
    board.paint(scene, sight);
    if (valuation.objective.horizon) {
      scene.set({Field::kRoute}, "");
      scene.set({Field::kRouteEnd}, "");
    }
    const char* topic = valuation.objective.average   ? "policy and bias"
                        : valuation.objective.horizon ? "actions and values at step 0"
                                                      : "this policy and its values";
    pictures.push_back(
        {"policy", board.draw(scene, kValueView, topic, !valuation.objective.horizon)});
  }
  return chart_gallery(actions.empty() ? "Its values" : "The policy", pictures) +
         element("h3", "", "State by state") + valuation_table(world, valuation);
}

std::string appraisal_box(const Appraisal& appraisal, double gamma) {
  std::string cards;
  for (const auto& row : appraisal_rows(appraisal)) cards += figure_card(row[0], row[1], row[2]);
  return element("h3", "", escaped(appraisal_title(gamma))) + element("dl", "figures", cards) +
         note(appraisal_sentence(appraisal)) + element("h3", "", "In the estimated model");
}

std::string optimum_markup(const World& world, const Solution& solution) {
  if (solution.q.empty()) return "";
  const std::string word = exactness(world);
  const Sight exact{solution.q, {}, solution.policy};
  const Board board(world, exact, {});
  const QTable table(world, exact);
  Scene scene;
  board.paint(scene, exact);
  table.paint(scene, exact);
  std::string views;
  for (const Picture& chart : state_charts(world, solution.q, solution.policy))
    views += view_figure(capitalised(chart.name), chart.svg);
  if (views.empty()) views = exact_view(world, board, solution);
  if (board.offers(kActionView)) {
    views +=
        view_figure("Q values", board.draw(scene, kActionView, "each action's " + word + " value"));
  }
  return element("h3", "", "The " + word + " answer") +
         stage(views, table.draw(scene) + note(world.logged_steps > 0 ? kPassedOverNote : ""));
}

}  // namespace

std::string evaluation_section(const World& world, const Settings& settings,
                               const Assessment& assessment, const Valuation* own,
                               const Appraisal* appraisal) {
  const std::string_view kind = assessment.kind;
  const char* topic = kind == "random"    ? "the random policy"
                      : kind == "chosen"  ? "the chosen policy"
                      : kind == "optimal" ? "the optimum"
                                          : "a policy, judged";
  return heading(&world, topic, {}) +
         (appraisal != nullptr ? appraisal_box(*appraisal, settings.gamma) : "") +
         verdict_box(world, assessment, settings) +
         (own != nullptr ? valuation_markup(world, *own) : "") +
         optimum_markup(world, assessment.solution);
}

std::string valuation_section(const World& world, const Valuation& valuation,
                              const Comparison* comparison, const std::vector<Warning>& warnings) {
  const bool compared = comparison != nullptr;
  const std::string optimum = compared && !std::isnan(comparison->optimum)
                                  ? "optimal policy " + number_text(comparison->optimum, 6)
                                  : "";
  return heading(&world,
                 compared                 ? "a policy, judged"
                 : world.logged_steps > 0 ? "the chosen policy"
                                          : "the optimum",
                 {}) +
         (compared ? verdict_line(comparison->verdict, comparison_sentence(world, *comparison))
                   : "") +
         element("dl", "figures",
                 figure_card(objective_label(valuation.objective), number_text(valuation.value, 6),
                             optimum)) +
         note(valuation_sentence(world, valuation)) + warnings_list(warnings) +
         valuation_markup(world, valuation);
}

}  // namespace qtab::report
