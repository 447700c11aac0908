#include "chosen_policy.h"
#include "qtab/view/run_text.h"

namespace qtab::cli {
namespace {

void run_eval(const Arguments& arguments, Console& console) {
  console.progress("Judging");
  const ChosenPolicy chosen = open_policy(arguments);
  const World& world = *chosen.world;
  const Settings& settings = chosen.settings;
  const Effort effort = arguments.effort(chosen.steps_trained + kJudgingSteps);
  Assessment assessment =
      assess_table(world, chosen.q, settings.gamma, *settings.max_steps, effort, chosen.visits);
  assessment.warnings.insert(assessment.warnings.begin(), chosen.warnings.begin(),
                             chosen.warnings.end());
  if (console.report != nullptr) console.report->add_evaluation(world, settings, assessment);
  console.result(
      [&](auto& output) {
        write_evaluation_json(world, settings, chosen.q, assessment, effort, output);
      },
      [&] {
        return world_heading(world, console.palette) +
               evaluation_text(world, assessment, settings, console.palette);
      });
  console.warn(assessment.warnings);
}

}  // namespace

Command eval_command() {
  std::vector<Flag> flags = policy_flags();
  flags.push_back(exact_flag());
  return {"eval",
          "Judge a saved agent, a table of your own or the random policy, exactly",
          "[FILE] [WORLD]",
          2,
          {"eval --random FrozenLake-v1 -o is_slippery=false", "eval agent.safetensors",
           "eval agent.safetensors Taxi-v4 -o is_rainy=true", "eval FrozenLake-v1 --q table.csv"},
          flags,
          {"gamma", "max_steps"},
          run_eval};
}

}  // namespace qtab::cli
