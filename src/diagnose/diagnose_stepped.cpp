// Diagnosis without a model: only what the rewards seen and the rollouts make plain.

#include <fmt/ranges.h>

#include "diagnose/advice.h"
#include "qtab/diagnose/diagnosis.h"

namespace qtab {
namespace {

/// A loop that pays is how many tasks are won, such as balancing a pole.
bool loops_unpaid(const Rollouts& rollouts) {
  return !rollouts.loop.empty() && rollouts.episode_return.mean <= 0;
}

bool ending_beats_loop(const Sightings& seen, const Rollouts& rollouts) {
  return loops_unpaid(rollouts) && seen.best_ending > rollouts.value.mean;
}

std::string loop_evidence(const Rollouts& rollouts, std::span<const std::string> names) {
  const std::span<const State> loop = rollouts.loop;
  std::vector<std::string> named;
  for (const State state : loop.first(std::min<std::size_t>(loop.size(), 4))) {
    named.push_back(names.empty()          ? std::to_string(state)
                    : state < names.size() ? printable(names[state])
                                           : "(one never seen in training)");
  }
  return fmt::format(
      "Episodes can end, but every greedy rollout was cut off in a loop, the last in state{} {}{}.",
      loop.size() > 1 ? "s" : "", fmt::join(named, ", "),
      loop.size() > named.size() ? fmt::format(" and {} more", loop.size() - named.size()) : "");
}

/// Whether every step paid the same, and that taught nothing. A steady cost does teach once an
/// episode has ended, and a steady gain is no failure.
bool found_nothing(const Run& run, const Sightings& seen) {
  const RunTotals& totals = run.totals();
  const double usual = seen.highest;
  if (seen.lowest != usual || usual > 0 || totals.successes > 0) return false;
  // The totals also cover what a resumed run saw earlier.
  const double expected = usual * static_cast<double>(totals.finished_steps);
  if (std::abs(totals.total_return - expected) > 1e-9 * std::abs(expected)) return false;
  return usual == 0 || (!seen.best_ending && totals.episodes > 0);
}

/// What kept an epsilon-greedy agent from looking further.
std::vector<Warning> narrow_search(const Run& run) {
  std::vector<Warning> causes;
  if (run.settings.exploration != Exploration::kEpsilonGreedy) return causes;
  const double epsilon = run.state.progress.epsilon;
  if (epsilon < run.settings.epsilon ? epsilon < kAmpleEpsilon : epsilon <= kAmpleEpsilon / 2) {
    causes.push_back(advise("exploration-ended-early",
                            fmt::format("Epsilon ended at {:.2g} with no goal found.", epsilon),
                            ample_exploring(run)));
  }
  if (auto ties = first_index_ties(run)) causes.push_back(std::move(*ties));
  return causes;
}

/// The causes' advice, with the default budget if the run had under half of it.
Assignments stepped_remedy(const Run& run, const std::vector<Warning>& causes) {
  Assignments remedy;
  for (const Warning& cause : causes) remedy = joined(remedy, cause.advice);
  const std::uint64_t steps = run.totals().steps;
  const std::uint64_t usual = default_budget({run.state.table.states(), run.state.table.actions()});
  const bool brief = 2 * steps <= usual;
  if (!brief && !remedy.empty()) return remedy;
  remedy.emplace_back("steps", std::to_string(brief ? usual : std::min(10 * steps, kMaxCount)));
  if (run.settings.episodes) remedy.emplace_back("episodes", "auto");
  return remedy;
}

Sightings wander(const Table& table, const RolloutWorld& world, const Settings& settings,
                 const Rollouts& rollouts) {
  constexpr int kMostSteps = 50'000;
  auto stream = seeded_stream(settings.seed, StreamUse::kPlay);
  Sightings seen;
  Transition last{.truncated = true};
  std::uint64_t length = 0;
  for (int step = 0; step < kMostSteps && !ending_beats_loop(seen, rollouts); ++step, ++length) {
    if (last.terminated || last.truncated || length == settings.max_steps) {
      last = {world.reset()};
      length = 0;
    }
    const ActionMask mask = world.mask(last.next);
    if (!mask.empty()) check_mask(mask, last.next, table.actions());
    std::size_t action = 0;
    do {
      action = (stream.next() >> 32) % table.actions();
    } while (!mask.empty() && mask[action] == 0);
    last = world.step(static_cast<Action>(action));
    seen.note(last);
  }
  return seen;
}

}  // namespace

std::vector<Warning> diagnose_stepped(const Run& run, const Sightings& seen,
                                      const Rollouts& rollouts) {
  if (found_nothing(run, seen)) {
    auto warnings = narrow_search(run);
    const auto start = run.state.survey ? run.state.survey->q_init : run.settings.q_init;
    const auto unchanged = [&](double q) { return q == kForbidden || q == start; };
    warnings.push_back(
        advise("goal-never-reached",
               fmt::format("All {} steps paid {:g}, so {}.", run.totals().steps, seen.highest,
                           std::all_of(run.q().begin(), run.q().end(), unchanged)
                               ? "the table is still as it began"
                               : "the agent knows of no goal"),
               stepped_remedy(run, warnings)));
    return warnings;
  }
  if (!ending_beats_loop(seen, rollouts)) return {};
  return {
      advise("policy-loops", loop_evidence(rollouts, run.state_names), stepped_remedy(run, {}))};
}

std::vector<Warning> diagnose_stepped(const Table& table, const RolloutWorld& world,
                                      const Settings& resolved_settings, const Rollouts& rollouts,
                                      std::span<const std::string> state_names) {
  if (!loops_unpaid(rollouts) ||
      !ending_beats_loop(wander(table, world, resolved_settings, rollouts), rollouts)) {
    return {};
  }
  return {Warning{"policy-loops", loop_evidence(rollouts, state_names)}};
}

}  // namespace qtab
