#include <fmt/format.h>

#include "qtab/algorithms/registry.h"
#include "qtab/view/command_line.h"
#include "qtab/view/run_text.h"
#include "view/report/recording.h"
#include "view/report/sections.h"

namespace qtab::report {
namespace {

std::string views_of(const World& world, const Board& board, const Scene& scene,
                     const Solution& solution) {
  const auto offered = [&](View view, std::string_view name, std::string_view topic) {
    return board.offers(view) ? view_figure(name, board.draw(scene, view, topic)) : "";
  };
  return offered(kValueView, "Learned", "greedy policy and learned values") +
         offered(kActionView, "Q values", "each action's learned value") +
         exact_view(world, board, solution) +
         offered(kErrorView, "Error", "error of the learned values") +
         offered(kVisitView, "Visits", "visits to each state");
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
    return stage(views_of(*run.world, board, scene, solution), table.draw(scene)) +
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
                 stage(views_of(*run.world, board, scene, solution),
                       element("div", "story", story) + table.draw(scene)) +
                     R"(<script type="application/json">)" + recording->json + "</script>") +
         note(remarks);
}

std::string final_table(const Run& run) {
  const auto world = stand_in_world(run);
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
  if (assessment != nullptr) markup += verdict_box(*run.world, *assessment, run.settings);
  markup += chart_gallery("What it learned", state_charts(run));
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

}  // namespace qtab::report
