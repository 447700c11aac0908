#include <fmt/format.h>

#include "qtab/algorithms/registry.h"
#include "qtab/view/command_line.h"
#include "qtab/view/run_text.h"
#include "view/report/recording.h"
#include "view/report/sections.h"

namespace qtab::report {
namespace {

std::string figure_card(const PolicyFigure& figure) {
  return element(
      "div", "",
      element("dt", "", escaped(capitalised(figure.label))) +
          element("dd", "figure", escaped(figure.value == "-" ? "unknown" : figure.value)) +
          (!figure.optimum.empty() ? element("dd", "", escaped("optimal policy " + figure.optimum))
                                   : ""));
}

std::string verdict_box(const Assessment& assessment, const Settings& settings) {
  std::string cards;
  for (const PolicyFigure& figure : policy_figures(assessment.score, assessment.optimal, settings))
    cards += figure_card(figure);
  const Verdict verdict = assessment.verdict;
  return element("p",
                 verdict == Verdict::kShort     ? "verdict"
                 : verdict == Verdict::kUnknown ? "verdict plain"
                                                : "verdict good",
                 escaped(verdict_sentence(assessment))) +
         element("dl", "figures", cards) +
         note(fmt::format(
             "These are the {} policy's exact figures, worked out from the model. {} {}",
             assessment.policy.empty() ? "random" : "greedy", gap_sentence(assessment),
             best_return_sentence(assessment.optimal, settings))) +
         warnings_list(assessment.warnings);
}

std::string view_figure(std::string_view name, std::string_view drawing) {
  return fmt::format(R"(<figure data-view="{}">{}</figure>)", name, drawing);
}

std::string exact_view(const Board& board, const Solution& solution) {
  if (solution.q.empty()) return "";
  Scene scene;
  board.paint(scene, {solution.q, {}, solution.policy});
  return view_figure("Exact", board.draw(scene, kValueView, "optimal policy and exact values"));
}

std::string views_of(const Board& board, const Scene& scene, const Solution& solution) {
  const auto offered = [&](View view, std::string_view name, std::string_view topic) {
    return board.offers(view) ? view_figure(name, board.draw(scene, view, topic)) : "";
  };
  return offered(kValueView, "Learned", "greedy policy and learned values") +
         offered(kActionView, "Q values", "each action's learned value") +
         exact_view(board, solution) + offered(kErrorView, "Error", "error of the learned values") +
         offered(kVisitView, "Visits", "visits to each state");
}

std::string stage(const std::string& views, const std::string& side) {
  return element("div", "stage", element("div", "views", views) + element("div", "side", side));
}

std::string training_stage(const Run& run, const Solution& solution, std::size_t room,
                           const StopFlag* stop) {
  const Sight last{run.q(), run.state.visits};
  const Board board(*run.world, last, solution.q);
  const QTable table(*run.world, last);
  Scene scene(true);
  const auto recording = record_training(run, board, table, scene, room, stop);
  if (!recording) {
    board.paint(scene, last);
    table.paint(scene, last);
    return stage(views_of(board, scene, solution), table.draw(scene)) +
           note("A replay did not give this table, so the page shows only the end of training.");
  }
  const std::string story = scene.text("p", R"(class="moment")", {Field::kHeading}) +
                            scene.text("p", R"(class="move")", {Field::kMove}) +
                            scene.text("p", R"(class="updates")", {Field::kUpdates});
  std::string remarks = recording->coverage +
                        " The table marks what the episode or step changed. Values beyond a legend "
                        "take the colour of its end.";
  if (!board.follows_steps()) remarks += " The map's colours change between episodes only.";
  if (const auto words = traits_of(run.settings.algorithm).acts_on; !words.empty()) {
    remarks += fmt::format(" The table is {}.", words);
  }
  return element("h3", "", "Watch it learn") +
         element("div", "recording",
                 stage(views_of(board, scene, solution),
                       element("div", "story", story) + table.draw(scene)) +
                     R"(<script type="application/json">)" + recording->json + "</script>") +
         note(remarks);
}

std::string final_table(const Run& run) {
  const auto world = stand_in_world(run.state.table);
  const Sight last{run.q(), run.state.visits};
  const QTable table(*world, last);
  Scene scene;
  table.paint(scene, last);
  return note("This run has no model to replay it in or to judge it by.") +
         element("h3", "", "The final Q-table") + table.draw(scene);
}

}  // namespace

std::string run_section(const Run& run, const Assessment* assessment, std::size_t room,
                        const StopFlag* stop) {
  const RunTotals& totals = run.totals();
  const Solution unsolved;
  std::string markup =
      heading(run.world.get(), traits_of(run.settings.algorithm).name,
              {counted(totals.episodes, "episode"), counted(totals.steps, "step")});
  if (assessment != nullptr) markup += verdict_box(*assessment, run.settings);
  markup += run.world ? training_stage(run, assessment != nullptr ? assessment->solution : unsolved,
                                       room, stop)
                      : final_table(run);
  markup += totals.episodes > 0 ? chart_gallery("Over the whole run", run_charts(run, assessment))
                                : note("No episode finished, so there are no curves.");
  Settings spent = run.settings;
  if (!run.finished()) spent.steps = totals.steps;
  return markup + recipe(settings_words(run.settings),
                         run.first_table.empty() ? train_recipe(run.world.get(), spent) : Recipe());
}

std::string evaluation_section(const World& world, const Settings& settings,
                               const Assessment& assessment) {
  const Solution& solution = assessment.solution;
  const bool random = assessment.policy.empty();
  const bool optimal = !random && assessment.policy == solution.policy;
  const std::string topic = random    ? "the random policy"
                            : optimal ? "the optimum"
                                      : "a policy, judged";
  std::string markup = heading(&world, topic, {}) + verdict_box(assessment, settings);
  if (solution.q.empty()) return markup;
  const Sight exact{solution.q, {}, solution.policy};
  const Board board(world, exact, {});
  const QTable table(world, exact);
  Scene scene;
  std::string views;
  if (!random && !optimal) {
    board.paint(scene, {solution.q, {}, assessment.policy});
    views =
        view_figure("Policy", board.draw(scene, kValueView, "this policy, on the optimal values"));
  }
  views += exact_view(board, solution);
  board.paint(scene, exact);
  table.paint(scene, exact);
  if (board.offers(kActionView)) {
    views += view_figure("Q values", board.draw(scene, kActionView, "each action's exact value"));
  }
  return markup + element("h3", "", "The exact answer") + stage(views, table.draw(scene));
}

}  // namespace qtab::report
