#include "checks.h"
#include "qtab/io/results/policy_file.h"
#include "qtab/io/results/table_csv.h"
#include "qtab/io/worlds/open_world.h"
#include "qtab/worlds/generate.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace qtab;
  static const std::vector<World> worlds = {open_world("Grid3x3"), generate_mdp(3, 3, 1, 0),
                                            generate_mdp(1, 1, 1, 0)};
  for (const World& world : worlds) {
    for (const Objective objective : {Objective{}, Objective{.horizon = 3}}) {
      unless_refused([&] {
        return evaluate(world.model, parse_policy(as_text(data, size), "policy", world, objective),
                        objective);
      });
    }
    const auto q = unless_refused([&] { return parse_table(as_text(data, size), "table", world); });
    if (!q) continue;
    require(parse_table(table_csv(world, *q), "table", world) == *q, "a table reads back the same");
  }
  return 0;
}
