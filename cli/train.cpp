#include <fmt/format.h>

#include <filesystem>

#include "outputs.h"
#include "pages.h"
#include "qtab/io/results/agent_file.h"
#include "qtab/io/results/result_csv.h"
#include "qtab/view/command_line.h"
#include "qtab/view/run_text.h"
#include "qtab/worlds/builtins.h"

namespace qtab::cli {
namespace {

Run resumed_run(const Arguments& arguments) {
  Run run = load_agent(arguments.text("--resume"));
  if (!run.world) throw InputError("this agent was trained in a simulator, and resumes only there");
  if (!arguments.operands.empty() &&
      !same_dynamics(world_for_seed(arguments.world_to_learn(), run.settings.seed)->model,
                     run.world->model)) {
    throw InputError(fmt::format("{} is not the agent's world, {}; leave it out to resume",
                                 quote(arguments.operands[0]), quote(run.world->name)));
  }
  if (arguments.operands.empty() && (!arguments.options.empty() || arguments.caution())) {
    throw InputError("-o and --caution cannot change the world of a resumed run");
  }
  resume_with(run, arguments.settings);
  return run;
}

std::string earlier_curve(const Arguments& arguments) {
  constexpr std::size_t kMaxCurveBytes = std::size_t{16} << 30;
  const std::string path = arguments.text("--curve");
  const bool goes_on =
      arguments.has("--resume") && !is_stream(path) && std::filesystem::exists(path);
  return goes_on ? read_file(path, kMaxCurveBytes) : "";
}

void note_on_resuming(const Arguments& arguments, const Run& run, const Assessment& assessment,
                      Console& console) {
  if (!arguments.has("--out")) console.note("\nThis further work is not saved: --out saves it.\n");
  Settings advised = run.settings;
  for (const Warning& warning : assessment.warnings)
    advised = with_assignments(advised, warning.advice);
  if (advised == run.settings) return;
  console.note(
      "\nA resumed run keeps its settings. To follow the advice, start again:\n" +
      train_recipe(run.world.get(), resolve(advised, outline_of(run.world->model))).text());
}

/// Keeps an agent on disk: in the file of --out if it can, else in a rescue file.
class AgentKeeper {
 public:
  AgentKeeper(const Run& run, const Arguments& arguments, Console& console)
      : run_(run), out_(arguments.text("--out")), console_(console) {}

  /// Returns where it is. A stream cannot be written again, so it gets only the finished agent.
  std::string save_unfinished() {
    try {
      if (!out_.empty() && !is_stream(out_)) {
        save_agent(run_, out_);
        return out_;
      }
    } catch (const std::runtime_error& error) {
      console_.note(fmt::format("qtab: {}\n", error.what()));
    }
    if (rescue_.empty()) return rescue_ = rescue_agent(run_);
    save_agent(run_, rescue_);
    return rescue_;
  }

  void save_finished() {
    if (!out_.empty() && !console_.attempt([&] { save_or_rescue_agent(run_, out_); })) return;
    std::error_code ignored;
    std::filesystem::remove(rescue_, ignored);
  }

 private:
  const Run& run_;
  std::string out_;
  Console& console_;
  std::string rescue_;
};

/// Trains, and keeps the agent on disk whether the run ends, is interrupted or is killed.
Training train_and_keep(Run& run, const Arguments& arguments, Console& console) {
  AgentKeeper keeper(run, arguments, console);
  std::optional<GrowingOutput> curve_file;
  std::optional<CurveCsv> curve;
  TrainOptions options{.window = arguments.window("--window"), .stop = &stop_flag};
  if (arguments.has("--curve")) {
    curve_file.emplace(arguments.text("--curve"), console);
    curve.emplace(run, curve_file->sink(), earlier_curve(arguments));
    options.watchers.push_back(&*curve);
  }
  Checkpoints checkpoints(console, [&] {
    keeper.save_unfinished();
    if (curve_file) curve_file->checkpoint();
  });
  const double done_before = share_done(run.totals(), run.settings);
  options.on_tick = [&](const Run&) {
    const double done = share_done(run.totals(), run.settings);
    console.progress("Training", (done - done_before) / (1 - done_before));
    checkpoints.tick();
  };
  const Training training = train(run, options);
  console.end_progress();
  if (!training.interrupted) keeper.save_finished();
  const std::string path = training.interrupted ? keeper.save_unfinished() : "";
  if (curve_file) curve_file->commit();
  if (training.interrupted) {
    std::string again = fmt::format("qtab train --resume {0} --out {0}", shell_word(path));
    for (const char* flag : {"--curve", "--report", "--svg"}) {
      if (arguments.has(flag))
        again += fmt::format(" {} {}", flag, shell_word(arguments.text(flag)));
    }
    console.note(fmt::format("Saved after {}. To go on:\n  {}\n",
                             counted(run.totals().steps, "step"), again));
    throw Interrupted();
  }
  return training;
}

void run_train(const Arguments& arguments, Console& console) {
  const Settings given = with_assignments({}, arguments.settings);
  check_outputs(arguments, {"--out", "--curve", "--report"}, console);
  if (is_standard_output(arguments.text("--out"))) {
    if (console.on_terminal) throw InputError("a saved agent is not text; send --out to a file");
    console.has_files = true;  // If the reader goes, there is a rescue file to write and name.
  }
  check_picture_folder(arguments);
  Run run = arguments.has("--resume") ? resumed_run(arguments)
                                      : start_run(arguments.world_to_learn(), given);
  check_window(arguments.window("--window"), run.settings);
  console.show(run_heading(run, console.palette));
  const Training training = train_and_keep(run, arguments, console);

  console.progress("Judging");
  Assessment assessment = assess(run, arguments.effort(run.totals().steps));
  for (Warning& unused : unused_settings(arguments.setting_names(), {&run.settings, 1})) {
    assessment.warnings.push_back(std::move(unused));
  }
  console.result([&](auto& output) { write_training_json(run, training, assessment, output); },
                 [&] { return training_text(run, training, assessment, console.palette); });
  console.warn(assessment.warnings);
  if (arguments.has("--resume")) note_on_resuming(arguments, run, assessment, console);
  write_pages(arguments, console, run, &assessment);
}

}  // namespace

Command train_command() {
  return {"train",
          "Learn a world, show the policy and say how far it is from the optimum",
          "WORLD",
          1,
          {"train FrozenLake-v1", "train Taxi-v4 --algorithm sarsa --out taxi.safetensors",
           "train my-map.txt -o is_slippery=true --alpha 0.1 --episodes 5000",
           "train --resume taxi.safetensors --episodes 1000 --out taxi.safetensors"},
          {{"--out", "FILE", "Save the agent, with its world, as a safetensors file"},
           {"--resume", "FILE", "Go on with a saved agent; a budget counts the further work"},
           {"--curve", "FILE.csv", "Write each episode's return, length, success and epsilon"},
           {"--window", "FIRST:LAST", "The episodes that the training figures cover"},
           report_flag(),
           svg_flag(),
           exact_flag(),
           caution_flag()},
          every_setting(),
          run_train};
}

}  // namespace qtab::cli
