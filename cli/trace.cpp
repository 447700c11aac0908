#include "command.h"
#include "qtab/io/results/step_json.h"
#include "qtab/view/run_text.h"
#include "qtab/view/trace_text.h"

namespace qtab::cli {
namespace {

void run_trace(const Arguments& arguments, Console& console) {
  Settings settings = with_assignments({}, arguments.settings);
  const auto world = arguments.world_to_learn();
  TraceFilter filter;
  if (const auto episodes = arguments.window("--episode")) filter.episodes = *episodes;
  if (arguments.has("--state")) filter.state = world->find_state(arguments.text("--state"));
  if (arguments.has("--action")) filter.action = world->find_action(arguments.text("--action"));

  const bool has_budget = settings.episodes || settings.steps;
  const bool cut_short = !has_budget && !console.json && !arguments.has("--episode") &&
                         !filter.state && !filter.action;
  if (cut_short) settings.episodes = kUsualTracedEpisodes;
  if (!has_budget && filter.episodes.last < kMaxCount) settings.episodes = filter.episodes.last;
  Run run = start_run(world, settings);
  console.show(run_heading(run, console.palette));

  JsonTracer lines(filter, console.out);
  TextTracer text(run, filter, console.palette, console.out);
  Tracer* tracer = console.json ? static_cast<Tracer*>(&lines) : &text;
  trace(run, *tracer, &stop_flag);
  if (tracer->traced() == 0) console.note("\nNo step of this run matches the selection.\n");
  if (cut_short) console.note("\nFor more, add --episodes N; for one alone, --episode N.\n");
}

}  // namespace

Command trace_command() {
  return {"trace",
          "Print each step of a run with its arithmetic, and the table after each episode",
          "WORLD",
          1,
          {"trace Grid3x3 --alpha 0.5 --gamma 0.9 --q-init 0 --episodes 2",
           "trace FrozenLake-v1 --seed 17 --episode 90000",
           "trace CliffWalking-v1 --episodes 50 --state 36 --action right --json"},
          {{"--episode", "N|FIRST:LAST", "Show only these episodes"},
           {"--state", "S", "Show only steps from this state, by name or number"},
           {"--action", "A", "Show only steps that take this action"},
           caution_flag()},
          every_setting(),
          run_trace};
}

}  // namespace qtab::cli
