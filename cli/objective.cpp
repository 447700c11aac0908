#include "objective.h"

#include "outputs.h"

namespace qtab::cli {

std::vector<Flag> objective_flags() {
  return {{"--horizon", "H", "Count the rewards of just H steps; gamma is then 1 unless given"},
          {"--average", "", "Count the reward a step, in the long run"}};
}

Objective objective_of(const Arguments& arguments) {
  std::optional<std::uint64_t> horizon;
  if (arguments.has("--horizon")) horizon = arguments.count("--horizon", 0, 1, kMaxCount);
  return objective_from(arguments.settings, horizon, arguments.has("--average"));
}

void write_report(const Arguments& arguments, Console& console, const std::string& title,
                  const std::function<void(Report&)>& add) {
  if (console.report != nullptr) add(*console.report);
  if (!arguments.has("--report")) return;
  console.progress("Reporting");
  Report page(title);
  add(page);
  write_output(arguments.text("--report"), console, page.html());
}

}  // namespace qtab::cli
