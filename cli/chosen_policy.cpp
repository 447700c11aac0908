#include "chosen_policy.h"

#include <fmt/format.h>

#include <filesystem>

#include "qtab/io/results/agent_file.h"
#include "qtab/io/results/table_csv.h"
#include "qtab/io/worlds/open_world.h"
#include "qtab/worlds/builtins.h"

namespace qtab::cli {
namespace {

ChosenPolicy saved_policy(const Arguments& arguments) {
  const std::string& path = arguments.operand("a saved agent, or a world with --random or --q");
  if (find_builtin(path) != nullptr && !std::filesystem::exists(path)) {
    throw InputError(fmt::format("{} is a world, not a saved agent: add --random or --q TABLE.csv",
                                 quote(path)));
  }
  const Run run = load_agent(path);
  ChosenPolicy chosen{
      run.world, run.q(), {.gamma = run.settings.gamma}, double(run.totals().steps)};
  const std::string other = arguments.text("--world", arguments.operands.back());
  if (other == path && arguments.options.empty() && run.world) {
    chosen.settings.max_steps = run.settings.max_steps;
    chosen.visits = run.state.visits;
    return chosen;
  }
  if (other == path) {
    throw InputError(fmt::format(
        "name the world after the agent, as in: qtab eval {} FrozenLake-v1", printable(path)));
  }
  chosen.world = std::make_shared<World>(open_world(other, arguments.options));
  chosen.q = transferred_table(run.state.table, chosen.world->model);
  return chosen;
}

}  // namespace

ChosenPolicy open_policy(const Arguments& arguments) {
  ChosenPolicy chosen;
  std::vector<std::string> given = {"--random", "--q", "--policy"};
  std::erase_if(given, [&](const std::string& flag) { return !arguments.has(flag); });
  if (given.size() > 1)
    throw InputError(fmt::format("{} and {} each name a policy; give one", given[0], given[1]));
  if (!given.empty()) {
    if (arguments.operands.size() > 1 || arguments.has("--world")) {
      throw InputError(fmt::format("with {}, name one world and no agent", given[0]));
    }
    chosen.world = arguments.world();
    if (arguments.has("--q"))
      chosen.q = read_table(arguments.text("--q"), *chosen.world, &chosen.warnings);
  } else {
    chosen = saved_policy(arguments);
  }
  chosen.settings = with_assignments(chosen.settings, arguments.settings);
  if (!chosen.settings.max_steps) chosen.settings.max_steps = step_limit(chosen.world->model);
  return chosen;
}

std::vector<Flag> policy_flags() {
  return {{"--random", "", "Take the random policy in WORLD, and no agent"},
          {"--q", "TABLE", "Take a table made elsewhere, in WORLD, and no agent"},
          {"--world", "WORLD", "Put the agent in another world of the same shape"}};
}

}  // namespace qtab::cli
