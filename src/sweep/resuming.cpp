#include "sweep/resuming.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <tuple>

#include "qtab/algorithms/registry.h"

namespace qtab {
namespace {

void check_same(const FigureValues& earlier, const FigureValues& now,
                std::span<const Figure> figures, const Settings& settings) {
  constexpr double kRounding = 1e-8;  // A spreadsheet keeps fewer digits.
  for (const Figure figure : figures) {
    const double was = earlier[figure];
    const double is = now[figure];
    const bool same =
        std::isfinite(is) ? std::abs(was - is) <= kRounding * (1 + std::abs(is)) : std::isnan(was);
    if (same || figure == kGap) continue;  // The runner does not know the optimum.
    throw InputError(
        fmt::format("the file to resume is from another sweep: it has {} {} for seed {}, and this "
                    "one gives {}. "
                    "The world, its options, the window or a rule has changed",
                    kFigures[figure].name, was, settings.seed, is));
  }
}

}  // namespace

void check_earlier_runs(const SweepPlan& plan, const Runner& runner, const SweepOptions& options) {
  if (options.earlier.empty()) return;
  // Two worlds can agree at one seed, and two rules at one cell's settings.
  std::map<std::tuple<std::size_t, Algorithm, std::size_t>, std::array<const RunFigures*, 2>> ends;
  for (const RunFigures& run : options.earlier) {
    const std::size_t cell = run.index / plan.runs;
    const Algorithm algorithm = plan.cells[cell].algorithm;
    const std::tuple kind(plan.world_of(cell), algorithm, algorithm >= kFirstOwnRule ? cell : 0);
    ends.try_emplace(kind, std::array{&run, &run}).first->second[1] = &run;
  }
  std::map<std::uint64_t, const RunFigures*> checked;
  for (const auto& [kind, runs] : ends) {
    for (const RunFigures* run : runs) checked[run->index] = run;
  }
  SweepPlan again = plan;
  again.chosen.emplace();
  for (const auto& [index, run] : checked) again.chosen->push_back(index);
  const SweepOptions quietly{options.threads, options.instruction_set, options.stop};
  runner(again, quietly, [&](const RunResult& result) {
    const RunFigures& run = *checked.extract(result.index).mapped();
    const Settings settings = plan.settings_of(run.index);
    check_same(run.end, figures_of(result.end), kRunFigures, settings);
    if (run.curve.empty() || result.curve.empty()) return;
    check_same(run.curve.back(), figures_of(result.curve.back()), kCheckpointFigures, settings);
  });
  if (!checked.empty()) throw Interrupted();
}

void check_gap(const RunFigures& run, const Optimum& optimal, const SweepPlan& plan) {
  const double gap = optimal.gap(run.end[kGreedyValue]);
  const bool impossible =
      run.end[kGreedyValue] > optimal.value + 1e-6 * (1 + std::abs(optimal.value));
  const bool contradicts = std::isfinite(gap) && std::abs(gap - run.end[kGap]) > 1e-6 * (1 + gap);
  if (!impossible && !contradicts) return;
  throw InputError(fmt::format(
      "the file to resume is damaged, or from another sweep: a greedy_value of {} and a gap of {}, "
      "for seed {}, do not fit this world's optimum of {}",
      run.end[kGreedyValue], run.end[kGap], plan.seed_of(run.index), optimal.value));
}

SweepPlan what_is_left(SweepPlan plan, const SweepOptions& options) {
  if (options.earlier.empty()) return plan;
  std::vector<std::uint64_t> left;
  auto earlier = options.earlier.begin();
  for (std::uint64_t turn = 0; turn < plan.total_runs(); ++turn) {
    const std::uint64_t index = plan.run_at(turn);
    bool covered = false;
    if (earlier != options.earlier.end() && earlier->index == index) {
      // A file leaves a figure that is infinite empty, and a verdict needs to know.
      const bool unclear =
          std::isnan(earlier->end[kGreedyValue]) && plan.cells[index / plan.runs].gamma == 1;
      covered = !unclear && !(options.needs_curves && earlier->curve.empty());
      ++earlier;
    }
    if (!covered) left.push_back(index);
  }
  plan.chosen = std::move(left);
  return plan;
}

}  // namespace qtab
