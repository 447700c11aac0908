#include "exact/sweeper.h"

#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

namespace qtab::exact {
namespace {

bool is_prize(const Effect& effect) {
  return effect.goal || (effect.terminated && effect.reward > 0);
}

// Neighbours in a sweep's order lie far apart in a large model, where the processor cannot guess.
[[gnu::always_inline]] inline void prefetch_after(const Model& model, std::span<const State> states,
                                                  std::size_t index) {
  constexpr std::size_t kAhead = 6;
  if (index + 2 * kAhead >= states.size()) return;
  __builtin_prefetch(&model.offsets()[model.pair(states[index + 2 * kAhead], 0)]);
  const auto outcomes = all_outcomes(model, states[index + kAhead]);
  __builtin_prefetch(outcomes.data());
  __builtin_prefetch(&outcomes.back());
}

}  // namespace

Sweeper::Sweeper(const Model& model, double gamma, Meter& meter)
    : model_(model), gamma_(gamma), meter_(meter), tolerance_(tie_tolerance(gamma)) {
  // Undiscounted, an action chosen for a rounding error could close a loop.
  if (gamma == 1) noise_ += tolerance_ * reachable_rewards(model).cancelling();
  find_predecessors();
  order_.reserve(model.states());
  rank_.assign(model.states(), kNoNode);
  spread_from(is_prize);
  spread_from([](const Effect& e) { return e.terminated; });
  spread_from([](const Effect& e) { return e.reward > 0; });
  spread_from([](const Effect&) { return true; });
  for (std::uint32_t& predecessor : predecessors_) predecessor = rank_[predecessor];
}

void Sweeper::find_predecessors() {
  const auto for_each_edge = [&](auto visit) {
    std::vector<State> last_from(model_.states(), kNoNode);
    for (State from = 0; from < model_.states(); ++from) {
      const auto outcomes = all_outcomes(model_, from);
      meter_.spend(outcomes.size());
      last_from[from] = from;
      for (const Outcome outcome : outcomes) {
        if (model_.effect(outcome).terminated) continue;
        if (std::exchange(last_from[outcome.next], from) != from) visit(from, outcome.next);
      }
    }
  };
  offsets_.assign(model_.states() + 1, 0);
  for_each_edge([&](State, State to) { ++offsets_[to]; });
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  predecessors_.resize(offsets_.back());
  for_each_edge([&](State from, State to) { predecessors_[--offsets_[to]] = from; });
}

// Ranks the states that can reach an attracting outcome, nearest first.
void Sweeper::spread_from(auto attracts) {
  const auto add = [&](State state) {
    rank_[state] = order_.size();
    order_.push_back(state);
  };
  std::size_t done = order_.size();
  for (State state = 0; state < model_.states(); ++state) {
    if (rank_[state] != kNoNode) continue;
    meter_.poll();
    const auto outcomes = all_outcomes(model_, state);
    if (std::any_of(outcomes.begin(), outcomes.end(),
                    [&](Outcome outcome) { return attracts(model_.effect(outcome)); })) {
      add(state);
    }
  }
  for (; done < order_.size(); ++done) {
    meter_.poll();
    for (auto i = offsets_[order_[done]]; i < offsets_[order_[done] + 1]; ++i) {
      if (rank_[predecessors_[i]] == kNoNode) add(predecessors_[i]);
    }
  }
}

std::vector<Action> Sweeper::heading_policy() const {
  std::vector<Action> policy(model_.states(), kNoAction);
  for (State state = 0; state < model_.states(); ++state) {
    meter_.poll();
    std::pair<double, double> best{-1, 0};
    for (std::size_t action = 0; action < model_.actions(); ++action) {
      if (!model_.allowed(state, action)) continue;
      double nearer = 0;
      double ends = 0;
      for (const Outcome outcome : model_.outcomes(state, action)) {
        const Effect& effect = model_.effect(outcome);
        if (effect.terminated) ends += effect.probability;
        if (effect.terminated ? is_prize(effect) : rank_[outcome.next] < rank_[state]) {
          nearer += effect.probability;
        }
      }
      // Other ends are a last resort: shunned beside a way forward, sought without one.
      const std::pair merit{nearer, nearer > 0 ? -ends : ends};
      if (merit <= best) continue;
      best = merit;
      policy[state] = action;
    }
  }
  return policy;
}

// An action's value here is that of repeating it until it leaves the state.
bool Sweeper::update(State state, std::span<double> values, std::span<Action> policy) {
  const double old = values[state];
  if (old == -kInfinity) return false;
  // Values far below the highest need fewer digits, but enough to steer by.
  const double size = std::abs(old);
  const double enough =
      old + tolerance_ * size + std::min(1e-9 * size, tolerance_ * highest_) + noise_;
  double best = enough;
  for (std::size_t action = 0; action < model_.actions(); ++action) {
    double sum = 0;
    double leaves = 0;
    for (const Outcome outcome : model_.outcomes(state, action)) {
      const Effect& effect = model_.effect(outcome);
      const bool stays = outcome.next == state && !effect.terminated;
      const double future = stays || effect.terminated ? 0 : values[outcome.next];
      sum += effect.probability * (effect.reward + gamma_ * future);
      leaves += effect.probability * (stays ? 1 - gamma_ : 1);
    }
    if (leaves == 0 || !(sum / leaves > best)) continue;
    best = sum / leaves;
    policy[state] = action;
  }
  if (best == enough) return false;
  values[state] = best;
  highest_ = std::max(highest_, best);
  return true;
}

void Sweeper::mark_predecessors(State state) {
  for (auto i = offsets_[state]; i < offsets_[state + 1]; ++i) stale_[predecessors_[i]] = 1;
}

// Updates the stale states ranked below `end`, lists those that rise, and returns how many it saw.
std::size_t Sweeper::pass(std::size_t end, std::span<double> values, std::span<Action> policy) {
  risen_.clear();
  std::size_t updates = 0;
  for (std::size_t rank = 0; rank < end; ++rank) {
    if (stale_[rank] == 0) {
      const void* found = std::memchr(&stale_[rank], 1, end - rank);
      if (found == nullptr) break;
      rank = static_cast<const std::uint8_t*>(found) - stale_.data();
    }
    stale_[rank] = 0;
    ++updates;
    prefetch_after(model_, order_, rank);
    const State state = order_[rank];
    meter_.spend(2 * all_outcomes(model_, state).size());
    if (!update(state, values, policy)) continue;
    risen_.push_back(state);
    mark_predecessors(state);
  }
  return updates;
}

// Further passes over the states that have just risen, with their actions held. From a compact
// copy of those actions, they cost a small part of a full pass.
void Sweeper::evaluate_partially(std::span<double> values, std::span<const Action> policy) {
  constexpr int kPasses = 12;
  held_.clear();
  held_reward_.clear();
  for (const State state : risen_) {
    prefetch_after(model_, risen_, held_.size());
    const auto outcomes = model_.outcomes(state, policy[state]);
    meter_.poll();
    double reward = 0;
    double leaves = 0;
    for (const Outcome outcome : outcomes) {
      const Effect& effect = model_.effect(outcome);
      const bool stays = outcome.next == state && !effect.terminated;
      reward += effect.probability * effect.reward;
      leaves += effect.probability * (stays ? 1 - gamma_ : 1);
      if (!stays && !effect.terminated) held_.add_edge(outcome.next, gamma_ * effect.probability);
    }
    for (auto edge = held_.offsets.back(); edge < held_.next.size(); ++edge) {
      held_.weight[edge] /= leaves;
    }
    held_.close_node();
    held_reward_.push_back(reward / leaves);
  }
  for (int done = 0; done < kPasses; ++done) {
    meter_.spend(held_.next.size());
    for (Node i = 0; i < risen_.size(); ++i) {
      values[risen_[i]] = std::max(values[risen_[i]], held_reward_[i] + held_.expected(i, values));
    }
  }
  for (const State state : risen_) mark_predecessors(state);
}

void Sweeper::raise(std::span<double> values, std::span<Action> policy, double passes) {
  const std::size_t count = order_.size();
  stale_.assign(count, 1);
  double budget = passes * static_cast<double>(count);
  // Far states hardly affect near ones. Letting the near ones rest first saves the far ones from
  // following each of their changes.
  const std::size_t stage =
      passes == kInfinity ? std::clamp<std::size_t>(count / 8, 1024, 32768) : count;
  for (std::size_t end = 0; end < count;) {
    end = std::min(end + stage, count);
    do {
      budget -= static_cast<double>(pass(end, values, policy));
      if (model_.branching() > 1) evaluate_partially(values, policy);
    } while (!risen_.empty() && budget > 0);
  }
}

bool is_shallow(const Model& model, Meter& meter) {
  constexpr std::size_t kFewStates = 256;
  if (model.states() <= kFewStates) return true;
  std::vector<bool> seen(model.states());
  std::vector<State> reached{model.starts()[0].state};
  std::size_t done = 0;
  for (auto depth = std::bit_width(model.states()); depth > 0; --depth) {
    for (const std::size_t end = reached.size(); done < end; ++done) {
      meter.poll();
      for (const Outcome outcome : all_outcomes(model, reached[done])) {
        if (seen[outcome.next] || model.effect(outcome).terminated) continue;
        seen[outcome.next] = true;
        reached.push_back(outcome.next);
      }
      if (2 * reached.size() > model.states()) return true;
    }
  }
  return false;
}

}  // namespace qtab::exact
