#include "checks.h"
#include "qtab/io/worlds/world_csv.h"
#include "qtab/offline/caution.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace qtab;
  const std::string text(as_text(data, size));
  if (!is_csv_world(text)) return 0;
  const auto world = unless_refused([&] { return parse_csv_world(text, "csv"); });
  check_accepted(world);
  if (!world || !world->log || world->model.pairs() > 500) return 0;
  const auto trusted = cautious(std::make_shared<World>(*world), {.gamma = 0.9});
  const Valuation best = solve(trusted->model, {.gamma = 0.9});
  const Estimate value = appraise(*world, best.policy.actions, 0.9).estimate;
  require(!(value.low > value.high), "an interval's ends are in order");
  return 0;
}
