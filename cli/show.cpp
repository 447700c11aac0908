#include <fmt/format.h>

#include "outputs.h"
#include "pages.h"
#include "qtab/io/results/agent_file.h"
#include "qtab/io/results/table_csv.h"
#include "qtab/view/run_text.h"
#include "qtab/view/table_text.h"

namespace qtab::cli {
namespace {

void run_show(const Arguments& arguments, Console& console) {
  constexpr std::size_t kMostRows = 500;
  check_outputs(arguments, {"--csv", "--report"}, console);
  check_picture_folder(arguments);
  const bool table_only = is_standard_output(arguments.text("--csv"));
  console.progress("Judging");
  const Run run = load_agent(arguments.operand("a saved agent"));
  const auto world = run.world ? run.world : stand_in_world(run);
  std::optional<State> state;
  if (arguments.has("--state")) state = world->find_state(arguments.text("--state"));
  if (arguments.has("--csv")) {
    write_output(arguments.text("--csv"), console, table_csv(*world, run.q()));
    if (table_only && !arguments.has("--report") && !arguments.has("--svg")) return;
  }
  std::optional<Assessment> assessment;
  if (run.world) assessment = assess(run, arguments.effort(run.totals().steps));
  write_pages(arguments, console, run, assessment ? &*assessment : nullptr);
  if (table_only) return;
  const auto text = [&] {
    const Palette& palette = console.palette;
    const std::string heading =
        run_heading(run, palette) + fmt::format("Trained   {} and {}\n",
                                                counted(run.totals().episodes, "episode"),
                                                counted(run.totals().steps, "step"));
    if (state && assessment)
      return heading + state_text(run, assessment->solution.q, *state, palette);
    if (state) return heading + table_text(*world, run.q(), {&*state, 1});
    return heading + values_and_table_text(*world, run.q(), kMostRows, palette) +
           (assessment ? evaluation_text(*world, *assessment, run.settings, palette) : "");
  };
  console.result(
      [&](auto& output) {
        write_agent_json(run, assessment ? &*assessment : nullptr, state, output);
      },
      text);
  if (assessment && !state) console.warn(assessment->warnings);
}

}  // namespace

Command show_command() {
  return {"show",
          "Print a saved agent's policy, values and Q-table, or explain one state",
          "FILE",
          1,
          {"show agent.safetensors", "show agent.safetensors --state 14",
           "show agent.safetensors --csv table.csv"},
          {{"--state", "S", "Each action's learned and exact value, visits and outcomes there"},
           {"--csv", "FILE", "Write the Q-table"},
           report_flag(),
           svg_flag(),
           exact_flag()},
          {},
          run_show};
}

}  // namespace qtab::cli
