#include "qtab/run/rollouts.h"

#include <fmt/format.h>

#include <utility>

namespace qtab {
namespace {

/// Finds the cycle that an episode is in, from when each state was last entered.
class CycleFinder {
 public:
  explicit CycleFinder(std::size_t states) : entered_(states) {}

  void begin_episode() { began_ = now_; }
  void enter(State state) {
    if (state >= entered_.size()) entered_.resize(state + 1);
    before_ = std::exchange(entered_[state], ++now_);
  }
  bool in_cycle() const { return before_ > began_; }

  std::vector<State> cycle() const {
    std::vector<State> states;
    for (State state = 0; state < entered_.size(); ++state) {
      if (entered_[state] > before_) states.push_back(state);
    }
    return states;
  }

 private:
  std::vector<std::uint64_t> entered_;
  std::uint64_t now_ = 0;
  std::uint64_t began_ = 0;
  std::uint64_t before_ = 0;
};

}  // namespace

Action greedy_action(const Table& table, State state, ActionMask mask) {
  check_transition({state}, table.states());
  if (!mask.empty()) check_mask(mask, state, table.actions());
  Action best = kNoAction;
  for (Action action = 0; action < static_cast<Action>(table.actions()); ++action) {
    if (mask.empty() ? table.row(state)[action] == kForbidden : mask[action] == 0) continue;
    if (best == kNoAction || table.value(state, action) > table.value(state, best)) best = action;
  }
  if (best == kNoAction) throw InputError(fmt::format("state {} allows no action", state));
  return best;
}

RolloutPlan rollouts_for(const Settings& resolved_settings, std::uint64_t steps_trained,
                         std::optional<std::uint64_t> episodes) {
  return {resolved_settings.gamma, resolved_settings.max_steps, episodes.value_or(10),
          episodes ? 0 : steps_trained / 40};
}

Rollouts roll_out(const Table& table, const RolloutWorld& world, const RolloutPlan& plan) {
  const double gamma = plan.gamma.value_or(Settings().gamma);
  const std::uint64_t max_steps = plan.max_steps.value_or(default_step_limit(table.states()));
  check_settings({.gamma = gamma, .max_steps = max_steps});
  if (plan.episodes > kMaxCount || plan.steps > kMaxCount || plan.episodes + plan.steps == 0) {
    throw InputError(fmt::format("rollouts need from 1 to {} episodes or steps", kMaxCount));
  }
  const Table blank(table.actions(), std::vector<double>(table.actions()));
  CycleFinder finder(table.states());
  bool all_loop = true;
  Sample values;
  Sample returns;
  Sample lengths;
  std::uint64_t episodes = 0;
  std::uint64_t steps = 0;
  std::uint64_t goals = 0;
  for (; episodes < plan.episodes || steps < plan.steps; ++episodes) {
    Transition last{world.reset()};
    check_transition(last, world.grows ? kMaxStates : table.states());
    finder.begin_episode();
    finder.enter(last.next);
    double value = 0;
    double total = 0;
    std::uint64_t length = 0;
    for (double weight = 1; !last.terminated && !last.truncated && length < max_steps;
         weight *= gamma) {
      if (is_set(plan.stop)) throw Interrupted();
      last = world.step(last.next < table.states()
                            ? greedy_action(table, last.next, world.mask(last.next))
                            : greedy_action(blank, 0, world.mask(last.next)));
      check_transition(last, world.grows ? kMaxStates : table.states());
      finder.enter(last.next);
      value += weight * last.reward;
      total += last.reward;
      ++length;
    }
    values.add(value);
    returns.add(total);
    lengths.add(static_cast<double>(length));
    steps += length;
    all_loop &= !last.terminated && finder.in_cycle();
    goals = count_if(goals, last.terminated && last.goal);
  }
  return {values.estimate(),
          returns.estimate(),
          goals > 0 ? share_estimate(goals, episodes) : Estimate(),
          lengths.estimate(1, static_cast<double>(max_steps)),
          episodes,
          all_loop ? finder.cycle() : std::vector<State>()};
}

}  // namespace qtab
