#include "qtab/sweep/sweep.h"

#include <fmt/format.h>

#include "outputs.h"
#include "pages.h"
#include "qtab/io/results/result_csv.h"
#include "qtab/view/sweep_text.h"

namespace qtab::cli {
namespace {

std::vector<Axis> axes_of(const Assignments& settings) {
  std::vector<Axis> axes;
  for (const auto& [name, list] : settings) {
    Axis& axis = axes.emplace_back(Axis{name, {}});
    for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1) {
      end = list.find(',', start);
      std::string& value = axis.values.emplace_back(list.substr(start, end - start));
      std::erase(value, ' ');
    }
  }
  return axes;
}

StateAction watched_pair(const World& world, const std::string& text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) {
    throw InputError(fmt::format("--watch takes STATE:ACTION, not {}", quote(text)));
  }
  return {world.find_state(text.substr(0, colon)), world.find_action(text.substr(colon + 1))};
}

SweepPlan plan_of(const Arguments& arguments, const World& world) {
  constexpr std::uint64_t kUsualCheckpoints = 50;
  SweepPlan plan{cross_product(axes_of(arguments.settings))};
  plan.runs = arguments.count("--runs", plan.runs, 1, kMaxSweepRuns);
  plan.window = arguments.window("--window");
  const bool needs_curves =
      arguments.has("--watch") || arguments.has("--report") || arguments.has("--svg");
  const std::uint64_t usual = std::min(kUsualCheckpoints, kMaxCurvePoints / plan.cells.size());
  plan.checkpoints = arguments.count("--checkpoints", needs_curves ? usual : 0, 0, kMaxCheckpoints);
  if (arguments.has("--watch")) plan.watched = watched_pair(world, arguments.text("--watch"));
  plan.within = arguments.number("--within", plan.within, 0, kMaxMagnitude);
  plan.rank_by = arguments.text("--rank-by");
  plan.exact = arguments.has("--exact");
  return resolve(plan, outline_of(world.model));
}

void run_sweep(const Arguments& arguments, Console& console) {
  check_outputs(arguments, {"--csv", "--report"}, console);
  check_picture_folder(arguments);
  const auto world = arguments.world_to_learn();
  const SweepPlan plan = plan_of(arguments, *world);
  SweepOptions options{.threads = arguments.count("--threads", 0, 1, kMaxThreads),
                       .instruction_set = arguments.text("--simd"),
                       .stop = &stop_flag};
  std::optional<GrowingOutput> csv_file;
  std::optional<SweepCsv> csv;
  std::uint64_t rows = 0;
  if (arguments.has("--csv")) {
    csv_file.emplace(arguments.text("--csv"), console);
    csv.emplace(plan, csv_file->sink());
    options.on_run = [&](std::uint64_t index, const FigureValues& figures) {
      csv->add(index, figures);
      ++rows;
    };
  }
  Checkpoints checkpoints(console, [&] {
    if (rows > 0) csv_file->checkpoint();
  });
  options.on_tick = [&](double share) {
    console.progress(rows >= plan.total_runs() ? "Measuring the winner again" : "Sweeping", share);
    checkpoints.tick();
  };
  console.show(sweep_heading(world.get(), plan, console.palette));
  console.progress("Solving");
  Sweep result = sweep(*world, plan, options);
  // An old file is worth more than a header with no rows.
  if (rows > 0) csv_file->commit();

  for (Warning& unused : unused_settings(arguments.setting_names(), plan.cells)) {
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
      "WORLD",
      1,
      {"sweep CliffWalking-v1 --algorithm q-learning,sarsa --episodes 500",
       "sweep FrozenLake-v1 --alpha 0.1,0.5 --gamma 0.9,0.99 --episodes 2000 \\\n"
       "       --runs 1000 --checkpoints 20 --csv runs.csv"},
      {{"--runs", "N", "Seeds for each cell, counted up from --seed [100]"},
       {"--threads", "N", "Threads to use [one a core]"},
       {"--csv", "FILE", "Write one row a run"},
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
