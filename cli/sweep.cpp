#include "qtab/sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>

#include "outputs.h"
#include "pages.h"
#include "qtab/io/results/sweep_files.h"
#include "qtab/io/worlds/open_world.h"
#include "qtab/view/sweep_text.h"

namespace qtab::cli {
namespace {

std::vector<Axis> axes_of(const Assignments& settings) {
  std::vector<Axis> axes;
  axes.reserve(settings.size());
  for (const auto& [name, list] : settings) axes.push_back({name, comma_parts(list)});
  return axes;
}

std::vector<Assignments> chosen_cells(const Arguments& arguments) {
  std::vector<Assignments> cells;
  if (!arguments.lists.contains("--cell")) return cells;
  for (std::string text : arguments.lists.at("--cell")) {
    std::replace(text.begin(), text.end(), ' ', ',');
    Assignments& cell = cells.emplace_back();
    for (const std::string& part : comma_parts(text)) {
      if (!part.empty()) cell.push_back(key_and_value("--cell", part));
    }
  }
  return cells;
}

StateAction watched_pair(const World& world, const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) {
    throw InputError(fmt::format("--watch takes STATE:ACTION, not {}", quote(text)));
  }
  return {world.find_state(text.substr(0, colon)), world.find_action(text.substr(colon + 1))};
}

SweepPlan plan_of(const Arguments& arguments, const Worlds& worlds) {
  SweepPlan plan{cross_product(axes_of(arguments.settings), chosen_cells(arguments))};
  plan.runs = arguments.count("--runs", plan.runs, 1, kMaxSweepRuns);
  plan.window = arguments.window("--window");
  const bool needs_curves = arguments.has("--watch") || arguments.has("--report") ||
                            arguments.has("--svg") || arguments.has("--curves");
  const std::uint64_t usual =
      std::min(kUsualCheckpoints, kMaxCurvePoints / plan.cells.size() / worlds.size());
  plan.checkpoints = arguments.count("--checkpoints", needs_curves ? usual : 0, 0, kMaxCheckpoints);
  if (arguments.has("--watch"))
    plan.watched = watched_pair(*worlds.front(), arguments.text("--watch"));
  plan.within = arguments.number("--within", plan.within, 0, kMaxMagnitude);
  plan.rank_by = arguments.text("--rank-by");
  plan.exact = arguments.has("--exact");
  return resolve(plan, worlds);
}

void run_sweep(const Arguments& arguments, Console& console) {
  check_outputs(arguments, {"--csv", "--curves", "--report"}, console);
  check_picture_folder(arguments);
  Worlds worlds = arguments.worlds();
  for (auto& world : worlds) world = arguments.to_learn(world);
  const auto& world = worlds.front();
  const SweepPlan plan = plan_of(arguments, worlds);
  std::uint64_t rows = 0;
  SweepOptions options{.threads = arguments.count("--threads", 0, 1, kMaxThreads),
                       .instruction_set = arguments.text("--simd"),
                       .stop = &stop_flag,
                       .on_run = [&](std::uint64_t, const FigureValues&) { ++rows; }};
  const auto path = [&](const char* flag) {
    return arguments.has(flag) ? std::optional(arguments.text(flag)) : std::nullopt;
  };
  SweepFiles files(plan, {path("--csv"), path("--curves"), arguments.has("--resume")}, options,
                   [&](const auto& write) { return console.attempt(write); });
  Checkpoints checkpoints(console, [&] { files.checkpoint(); });
  options.on_tick = [&](double share) {
    console.progress(rows >= plan.total_runs() ? "Measuring the winner again" : "Sweeping", share);
    checkpoints.tick();
  };
  console.show(sweep_heading(world.get(), plan, console.palette));
  console.progress("Solving");
  Sweep result = sweep(worlds, plan, options);
  console.end_progress();
  files.commit();

  std::vector<std::string> given = arguments.setting_names();
  for (const Assignments& cell : chosen_cells(arguments)) {
    for (const auto& [name, value] : cell) given.push_back(name);
  }
  for (Warning& unused : unused_settings(given, plan.cells)) {
    result.warnings.push_back(std::move(unused));
  }
  console.result([&](auto& output) { write_sweep_json(world.get(), result, output); },
                 [&] { return sweep_text(world.get(), result, console.palette); });
  console.warn(result.warnings);
  if (result.interrupted) throw Interrupted();
  write_pages(arguments, console, *world, result);
}

}  // namespace

Command sweep_command() {
  return {
      "sweep",
      "Train many seeds of every combination of settings, and rank them. Each setting takes a "
      "comma list",
      "WORLD...",
      kMaxWorlds,
      {"sweep CliffWalking-v1 --algorithm q-learning,sarsa --episodes 500",
       "sweep FrozenLake-v1 --alpha 0.1,0.5 --gamma 0.9,0.99 --episodes 2000 \\\n"
       "       --runs 1000 --checkpoints 20 --csv runs.csv",
       "sweep DeepSea --vary size=6,10 --algorithm psrl,q-learning \\\n"
       "       --episodes 1000 --curves curves.csv"},
      {{"--runs", "N", "Seeds for each cell, counted up from --seed [100]"},
       {"--threads", "N", "Threads to use [one a core]"},
       {"--cell", "KEY=VALUE,...", "A cell's own settings; repeat it for each cell", true},
       vary_flag(),
       {"--csv", "FILE", "Write one row a run"},
       {"--curves", "FILE", "Write one row a run and checkpoint"},
       {"--resume", "", "Make only the runs that those files lack"},
       {"--window", "FIRST:LAST", "The episodes that the training figures cover"},
       {"--checkpoints", "N", "Record curves at this many points, up to 1000"},
       {"--watch", "STATE:ACTION", "Add a curve of how often this action is taken there"},
       {"--within", "X", "A run that ends with a wider gap falls short [0.01]"},
       {"--rank-by", "FIGURE", "A figure of the CSV [greedy_value; greedy_return if gamma varies]"},
       {"--simd", "NAME", "Force an instruction set: avx512, avx2, portable or scalar"},
       report_flag(),
       svg_flag(),
       exact_flag(),
       caution_flag()},
      every_setting(),
      run_sweep};
}

}  // namespace qtab::cli
