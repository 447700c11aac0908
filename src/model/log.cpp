#include "qtab/model/log.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

namespace qtab {
namespace {

void check_steps(std::span<const LoggedStep> steps, std::size_t states, std::size_t actions) {
  check_size(states, actions);
  if (steps.empty()) throw InputError("the log has no steps");
  if (steps.size() > kMaxLoggedSteps) {
    throw InputError(fmt::format("the log is past the limit of {} steps", kMaxLoggedSteps));
  }
  for (std::size_t row = 0; row < steps.size(); ++row) {
    const auto check = [&](const char* what, std::int32_t number, std::size_t count) {
      if (static_cast<std::size_t>(number) < count) return;
      throw RowError(row, fmt::format("{} {} is not from 0 to {}", what, number, count - 1));
    };
    check("state", static_cast<std::int32_t>(steps[row].state), states);
    check("action", steps[row].action, actions);
    check("next state", static_cast<std::int32_t>(steps[row].next), states);
    if (!(std::abs(steps[row].reward) <= kMaxMagnitude)) {
      throw RowError(
          row, fmt::format("reward {} is not a number from -1e100 to 1e100", steps[row].reward));
    }
  }
}

/// Each state's share of the episodes that start, which it counts in the log.
std::vector<double> logged_starts(Log& log, const std::vector<bool>& acted_in) {
  struct Episode {
    const LoggedStep* last = nullptr;
    std::size_t length = 0;
  };
  const auto& named = log.episode_of;
  std::vector<Episode> episodes(named.empty() ? 1
                                              : *std::max_element(named.begin(), named.end()) + 1);
  std::vector<double> starts(acted_in.size());
  std::vector<std::size_t> breaks;  // Rows that begin anew, though no episode was said to end.
  std::set<std::size_t> broken_lengths;
  for (std::size_t row = 0; row < log.steps.size(); ++row) {
    const LoggedStep& step = log.steps[row];
    Episode& episode = episodes[named.empty() ? 0 : named[row]];
    const LoggedStep* last = std::exchange(episode.last, &step);
    if (last != nullptr && !last->terminated && !last->truncated && acted_in[last->next]) {
      if (last->next == step.state) {
        ++episode.length;
        continue;
      }
      breaks.push_back(row);
      broken_lengths.insert(episode.length);
    }
    episode.length = 1;
    ++starts[step.state];
    ++log.starts_seen;
  }
  // A step limit breaks off episodes at one length, and logs put end to end break rarely.
  const bool in_order =
      breaks.size() <= log.steps.size() / 100 ||
      (named.empty() && broken_lengths.size() == 1 && *broken_lengths.begin() > 1);
  const auto seen = static_cast<double>(log.starts_seen);
  if (!in_order && starts[log.steps[0].state] < seen) {
    throw RowError(
        breaks.front(),
        fmt::format(
            "it does not start where the step before it ended, and {} of {} rows are like "
            "that, so the log does not show where episodes start. Give start (for the "
            "command, -o start=STATE), or keep each episode's rows in order, with an episode "
            "column",
            breaks.size(), log.steps.size()));
  }
  for (double& share : starts) share /= seen;
  return starts;
}

/// A log with no flags shows an ending as a state that it never acts in. One that is entered only
/// once or twice may be where the log was cut off instead, unless nearly all episodes end so.
void infer_endings(std::span<LoggedStep> steps, const std::vector<bool>& acted_in,
                   std::size_t episodes) {
  std::vector<std::uint32_t> entries(acted_in.size());
  std::size_t all = 0;
  for (const LoggedStep& step : steps) {
    if (step.terminated) return;
    if (!step.truncated && !acted_in[step.next]) ++entries[step.next], ++all;
  }
  const std::uint32_t enough = episodes > 1 && 10 * all >= 9 * episodes ? 1 : 3;
  for (LoggedStep& step : steps) step.terminated = entries[step.next] >= enough;
}

void sort_by_pair(std::vector<LoggedStep>& steps, std::size_t states) {
  std::vector<std::uint32_t> ends(states + 1);
  for (const LoggedStep& step : steps) ++ends[step.state + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<LoggedStep> sorted(steps.size());
  for (const LoggedStep& step : steps) sorted[ends[step.state]++] = step;
  steps = std::move(sorted);
  for (State state = 0; state < states; ++state) {
    std::stable_sort(steps.begin() + (state == 0 ? 0 : ends[state - 1]),
                     steps.begin() + ends[state],
                     [](const LoggedStep& a, const LoggedStep& b) { return a.action < b.action; });
  }
}

}  // namespace

void add_pooled(ModelBuilder& builder, Action action, std::span<LoggedStep> steps, double share) {
  const auto precedes = [](const LoggedStep& a, const LoggedStep& b) {
    return std::tie(a.next, a.terminated) < std::tie(b.next, b.terminated);
  };
  if (!std::is_sorted(steps.begin(), steps.end(), precedes)) {
    std::stable_sort(steps.begin(), steps.end(), precedes);
  }
  for (std::size_t first = 0, end = 0; first < steps.size(); first = end) {
    const LoggedStep& step = steps[first];
    // Differences from the first, so that a reward that never varies stays exact.
    double surplus = 0;
    for (; end < steps.size() && !precedes(step, steps[end]); ++end) {
      surplus += steps[end].reward - step.reward;
    }
    const auto count = static_cast<double>(end - first);
    builder.add(step.state, action, step.next,
                {share * count / static_cast<double>(steps.size()), step.reward + surplus / count,
                 step.terminated});
  }
}

EstimatedModel estimate_model(ModelFrame frame, Log& log) {
  check_steps(log.steps, frame.states, frame.actions);
  if (!log.episode_of.empty() && log.episode_of.size() != log.steps.size()) {
    throw InputError("a log that names episodes must name one for each step");
  }
  std::vector<bool> acted_in(frame.states);
  for (const LoggedStep& step : log.steps) acted_in[step.state] = true;
  log.starts_seen = 0;
  if (frame.starts.empty()) frame.starts = logged_starts(log, acted_in);
  log.episode_of = {};
  std::vector<bool> dead_end(frame.states);
  for (const LoggedStep& step : log.steps) {
    if (!step.terminated && !acted_in[step.next]) dead_end[step.next] = true;
  }
  infer_endings(log.steps, acted_in, log.starts_seen);
  sort_by_pair(log.steps, frame.states);

  ModelBuilder builder(frame.states, frame.actions);
  std::vector<LoggedStep> closed;
  for_each_run<true>(log.steps, [&](std::span<const LoggedStep> steps) {
    closed.assign(steps.begin(), steps.end());
    for (LoggedStep& step : closed) step.terminated |= !acted_in[step.next];
    add_pooled(builder, steps[0].action, closed);
  });
  return {framed(std::move(builder), frame),
          static_cast<std::size_t>(std::count(dead_end.begin(), dead_end.end(), true))};
}

std::vector<std::uint32_t> pair_counts(const Log& log, const Model& model) {
  std::vector<std::uint32_t> counts(model.pairs());
  for (const LoggedStep& step : log.steps) ++counts[model.pair(step.state, step.action)];
  return counts;
}

void check_log(const Log& log, const Model& model) {
  check_steps(log.steps, model.states(), model.actions());
  bool fits = std::is_sorted(log.steps.begin(), log.steps.end(), [](auto& a, auto& b) {
    return std::tie(a.state, a.action) < std::tie(b.state, b.action);
  });
  const std::vector<std::uint32_t> counts = pair_counts(log, model);
  for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
    fits &= (counts[pair] == 0) == model.outcomes(pair).empty();
  }
  if (!fits) throw InputError("the log does not fit its model");
}

}  // namespace qtab
