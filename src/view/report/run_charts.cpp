#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "qtab/run/train.h"
#include "qtab/view/text.h"
#include "view/report/chart.h"
#include "view/report/sections.h"

namespace qtab::report {
namespace {

using CurveEnds = std::vector<History::Point>;

constexpr std::size_t kMostEqualParts = 128;
/// In a longer run, the learning is often over within the first of equal parts.
constexpr std::uint64_t kMostLinearEpisodes = 20'000;

/// Where the part that starts after this many episodes ends, on a logarithmic axis.
std::uint64_t next_widening_end(std::uint64_t episodes) {
  return episodes + std::max<std::uint64_t>(10, episodes / 6);
}

struct WideningWatcher : Watcher {
  CurveEnds ends;

  std::uint64_t next_episode(std::uint64_t /*finished*/) override {
    return next_widening_end(ends.empty() ? 0 : ends.back().totals.episodes);
  }
  void on_episode(const Run& run) override {
    ends.push_back({run.totals(), run.state.progress.epsilon});
  }
};

/// The history is too coarse for a run's opening, so that is replayed. Empty if the run is short,
/// or cannot be replayed.
CurveEnds widening_ends(const Run& run) {
  constexpr std::size_t kReplayedPoints = 8;
  const CurveEnds& history = run.history.points;
  if (!run.world || run.totals().episodes <= kMostLinearEpisodes) return {};
  if (history.size() < kReplayedPoints) return {};
  const RunTotals& opening = history[kReplayedPoints - 1].totals;
  Run replay = rewind(run);
  replay.settings.episodes = opening.episodes;
  WideningWatcher watcher;
  train(replay, {.watchers = {&watcher}});
  if (replay.totals().steps != opening.steps) return {};
  for (const History::Point& point : history) {
    if (point.totals.episodes >= watcher.next_episode(0)) watcher.ends.push_back(point);
  }
  return watcher.ends;
}

CurveEnds equal_ends(const History& history) {
  const std::size_t stride = history.points.size() / kMostEqualParts + 1;
  CurveEnds ends;
  for (std::size_t i = stride; i <= history.points.size(); i += stride) {
    ends.push_back(history.points[i - 1]);
  }
  return ends;
}

/// A short last part would be noisier than the rest, so the episodes left over join the one before.
void reach_the_end(CurveEnds& ends, const Run& run) {
  if (!ends.empty()) ends.pop_back();
  ends.push_back({run.totals(), run.state.progress.epsilon});
}

std::string epsilon_chart(const Run& run, const CurveEnds& ends, bool logarithmic) {
  Chart chart{"Exploration rate",
              logarithmic ? "episodes finished (log scale)" : "episodes finished", "ε"};
  chart.logarithmic = logarithmic;
  auto& items = chart.series.emplace_back().items;
  if (!logarithmic) items.push_back({0, {run.settings.epsilon}});
  for (const auto& [to, rate] : ends) items.push_back({static_cast<double>(to.episodes), {rate}});
  return draw_chart(chart);
}

}  // namespace

std::vector<Picture> run_charts(const Run& run, const Assessment* assessment) {
  if (run.totals().episodes == 0) return {};
  CurveEnds ends = widening_ends(run);
  const bool logarithmic = !ends.empty();
  if (!logarithmic) ends = equal_ends(run.history);
  reach_the_end(ends, run);
  const std::uint64_t part = ends.front().totals.episodes;
  const std::string across = logarithmic ? "episode (log scale; means over widening spans)"
                             : part == 1 ? "episode"
                                         : fmt::format("episode (means of {})", count_text(part));
  std::vector<Picture> charts;
  for (const Figure figure : kCurveFigures) {
    const FigureInfo& info = kFigures[figure];
    if (info.of_the_policy()) continue;  // The history holds totals, and no past policies.
    Chart chart = curve_chart(figure);
    chart.x_label = across;
    chart.logarithmic = logarithmic;
    auto& items = chart.series.emplace_back().items;
    RunTotals from{};
    for (const auto& [to, rate] : ends) {
      const Reading reading = reading_between(std::exchange(from, to), to, run.names_goals());
      items.push_back({static_cast<double>(to.episodes), {info.take(reading)}});
    }
    if (figure == kTrainingSuccess) chart.optimum = success_optimum(run.world.get(), run.settings);
    if (assessment != nullptr && info.optimum != nullptr) {
      chart.optimum = assessment->optimal.*info.optimum;
    }
    charts.push_back({curve_name(figure), draw_chart(chart)});
  }
  if (run.settings.exploration == Exploration::kEpsilonGreedy) {
    charts.push_back({"epsilon", epsilon_chart(run, ends, logarithmic)});
  }
  std::erase_if(charts, [](const Picture& chart) { return chart.svg.empty(); });
  return charts;
}

}  // namespace qtab::report
