#include "chosen_policy.h"
#include "objective.h"
#include "outputs.h"
#include "pages.h"
#include "qtab/io/results/policy_file.h"
#include "qtab/view/run_text.h"
#include "qtab/view/valuation_text.h"

namespace qtab::cli {
namespace {

void judge_discounted(const Arguments& arguments, Console& console, const ChosenPolicy& chosen,
                      const FixedPolicy& policy) {
  const World& world = *chosen.world;
  const Settings& settings = chosen.settings;
  const Effort effort = arguments.effort(chosen.steps_trained + kJudgingSteps);
  const bool given = arguments.has("--policy");
  const bool wants_values = given || (console.json && !console.brief) || arguments.has("--report");
  const Valuation own = wants_values ? value_policy(world, policy, {settings.gamma},
                                                    given ? Effort{.stop = &stop_flag} : effort)
                                     : Valuation();
  const Effort cheap = arguments.effort(kCheapSolvingSteps);
  Assessment assessment = given ? assess_policy(world, own, *settings.max_steps, cheap, cheap)
                                : assess_table(world, chosen.q, settings.gamma, *settings.max_steps,
                                               effort, chosen.visits);
  assessment.warnings.insert(assessment.warnings.begin(), chosen.warnings.begin(),
                             chosen.warnings.end());
  console.result(
      [&](auto& output) {
        write_evaluation_json(world, settings, chosen.q, assessment, own.values, output);
      },
      [&] {
        return world_heading(world, console.palette) +
               (given ? valuation_table_text(world, own, "Values", console.palette) : "") +
               evaluation_text(world, assessment, settings, console.palette);
      });
  console.warn(assessment.warnings);
  write_report(arguments, console, world.name + ": a policy, judged", [&](Report& page) {
    page.add_evaluation(world, settings, assessment, wants_values ? &own : nullptr);
  });
}

void run_eval(const Arguments& arguments, Console& console) {
  const Objective objective = objective_of(arguments);
  check_outputs(arguments, {"--report"}, console);
  console.progress("Judging");
  const ChosenPolicy chosen = open_policy(arguments);
  const World& world = *chosen.world;
  const bool from_file = arguments.text("--policy", "random") != "random";
  const FixedPolicy policy = from_file
                                 ? read_policy(arguments.text("--policy"), world, objective)
                                 : FixedPolicy{greedy_policy(chosen.q, world.model.actions())};
  if (objective.discounted()) return judge_discounted(arguments, console, chosen, policy);

  const Comparison comparison =
      compare_policy(world, value_policy(world, policy, objective, {.stop = &stop_flag}),
                     arguments.effort(kCheapSolvingSteps));
  console.result(
      [&](auto& output) { write_valuation_json(world, comparison.own, &comparison, output); },
      [&] {
        return world_heading(world, console.palette) +
               comparison_text(world, comparison, console.palette);
      });
  console.warn(chosen.warnings);
  console.warn(diagnose_valuation(world, &comparison));
  write_report(arguments, console, world.name + ": a policy, judged",
               [&](Report& page) { page.add_valuation(world, comparison.own, &comparison); });
}

}  // namespace

Command eval_command() {
  std::vector<Flag> flags = policy_flags();
  flags.push_back({"--policy", "FILE", "Take each state's action, or its probabilities, in WORLD"});
  for (const Flag& flag : objective_flags()) flags.push_back(flag);
  flags.insert(flags.end(), {report_flag(), exact_flag()});
  return {"eval",
          "Judge a saved agent, a table or a policy of your own, or the random policy, exactly",
          "[FILE] [WORLD]",
          2,
          {"eval --random FrozenLake-v1 -o is_slippery=false", "eval agent.safetensors",
           "eval agent.safetensors Taxi-v4 -o is_rainy=true", "eval FrozenLake-v1 --q table.csv",
           "eval machine.csv --policy plan.csv --horizon 12"},
          flags,
          {"gamma", "max_steps"},
          run_eval};
}

}  // namespace qtab::cli
