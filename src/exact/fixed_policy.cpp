#include "exact/fixed_policy.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "exact/components.h"

namespace qtab::exact {
namespace {

struct Fault {
  Action action;
  const char* cause;
  double number = 0;
};

std::optional<Fault> fault_in(const Model& model, const AnyPolicy& policy, State state) {
  constexpr double kSlack = 1e-6;  // Enough for chances that were held in 32 bits.
  constexpr const char* kNotAllowed = "the policy takes this action, but it is not allowed";
  constexpr const char* kNone = "the policy comes to this state, but has no action for it";
  if (!policy.actions.empty()) {
    const Action action = policy.actions[state];
    if (action == kNoAction) return Fault{kNoAction, kNone};
    if (static_cast<std::size_t>(action) >= model.actions()) {
      return Fault{kNoAction, "the policy takes action {}, which the world lacks", double(action)};
    }
    return model.allowed(state, action) ? std::nullopt : std::optional(Fault{action, kNotAllowed});
  }
  double total = 0;
  for (Action action = 0; action < static_cast<Action>(model.actions()); ++action) {
    const double chance = policy.probabilities[model.pair(state, action)];
    if (!(chance >= 0))
      return Fault{action, "{} is not a probability; is this a table of Q values?", chance};
    if (chance > 0 && !model.allowed(state, action)) return Fault{action, kNotAllowed};
    total += chance;
  }
  if (std::abs(total - 1) <= kSlack) return {};
  return Fault{kNoAction, total == 0 ? kNone : "the policy's probabilities sum to {:.9g}, not 1",
               total};
}

void check_shape(const Model& model, const FixedPolicy& policy, const Objective& objective) {
  const std::size_t steps = policy.steps(model);
  if (policy.actions.empty()
          ? policy.probabilities.size() != steps * model.pairs()
          : policy.actions.size() != steps * model.states() || !policy.probabilities.empty()) {
    throw InputError("a policy needs an action for each state, or a probability for each pair");
  }
  if (steps > 1 && objective.horizon != steps) {
    throw InputError(fmt::format("the policy is for {} steps, so it needs ", steps) +
                     mention("horizon", std::to_string(steps)));
  }
}

void refuse_gaps_reached(const Model& model, const FixedPolicy& policy, std::uint64_t most_steps) {
  const bool stationary = policy.steps(model) == 1;
  std::vector<bool> seen(model.states());
  std::vector<State> now;
  for (const Start& start : model.starts()) now.push_back(start.state);
  for (std::uint64_t step = 0; step < most_steps && !now.empty(); ++step) {
    const AnyPolicy table = at_step(model, policy, step);
    std::vector<State> next;
    for (const State state : now) {
      if (const auto fault = fault_in(model, table, state)) {
        throw PairError(state, fault->action,
                        fmt::format(fmt::runtime(fault->cause), fault->number) +
                            (stationary ? "" : fmt::format(" (at step {})", step)));
      }
      for_each_choice(model, table, state, [&](std::size_t pair, double /*chance*/) {
        for (const Outcome outcome : model.outcomes(pair)) {
          if (model.effect(outcome).terminated || seen[outcome.next]) continue;
          seen[outcome.next] = true;
          next.push_back(outcome.next);
        }
      });
    }
    for (const State state : next) seen[state] = stationary;
    now = std::move(next);
  }
}

}  // namespace

AnyPolicy at_step(const Model& model, const FixedPolicy& policy, std::uint64_t step) {
  const auto part = [&](const auto& tables, std::size_t size) {
    if (tables.size() <= size) return std::span(tables);
    return std::span(tables).subspan(step * size, size);
  };
  return {part(policy.actions, model.states()), part(policy.probabilities, model.pairs())};
}

std::vector<bool> fill_gaps(const Model& model, FixedPolicy& policy, const Objective& objective) {
  check_shape(model, policy, objective);
  std::vector<bool> gaps;
  for (std::size_t step = 0; step < policy.steps(model); ++step) {
    const AnyPolicy table = at_step(model, policy, step);
    for (State state = 0; state < model.states(); ++state) {
      if (!fault_in(model, table, state)) continue;
      const std::size_t place = step * model.states() + state;
      Action first = kNoAction;
      if (!all_outcomes(model, state).empty()) {
        if (gaps.empty()) refuse_gaps_reached(model, policy, objective.horizon.value_or(kMaxCount));
        gaps.resize(policy.steps(model) * model.states());
        gaps[place] = true;
        for (first = 0; !model.allowed(state, first);) ++first;
      }
      if (!policy.actions.empty()) policy.actions[place] = first;
      for (std::size_t action = 0; policy.actions.empty() && action < model.actions(); ++action) {
        policy.probabilities[place * model.actions() + action] = Action(action) == first ? 1 : 0;
      }
    }
  }
  return gaps;
}

void forget_beyond(const Model& model, const AnyPolicy& policy, const std::vector<bool>& gaps,
                   std::span<double> values, Meter& meter) {
  Chain chain(model);
  chain.follow_everywhere(policy, meter);
  Components components;
  components.find(chain, meter);
  std::vector<bool> unknown = gaps;
  for (std::uint32_t component = 0; component < components.size(); ++component) {
    bool tainted = false;
    for (const Node node : components.members(component)) {
      tainted |= unknown[node];
      for (const Node to : chain.successors(node)) tainted |= unknown[to];
    }
    for (const Node node : components.members(component)) {
      unknown[node] = tainted;
      if (tainted) values[node] = kUnknown;
    }
  }
}

}  // namespace qtab::exact

namespace qtab {

FixedPolicy policy_from(const Model& model, std::span<const std::size_t> shape,
                        std::vector<double> numbers, const Objective& objective) {
  const std::size_t columns = shape.size() < 2 ? 0 : shape.back();
  const std::size_t steps = numbers.size() / model.states();
  const auto is_chance = [](double number) { return !(number < 0 || number > 1); };
  const bool by_pair =
      columns > 0 && columns == model.actions() && numbers.size() % model.pairs() == 0;
  const bool by_state =
      numbers.size() == model.states() || (columns == model.states() && steps > 0);
  // With as many steps as states and actions, only the numbers can tell.
  const bool staged = by_state && objective.horizon == steps && shape.size() == 2;
  const bool sums_to_states = std::abs(std::reduce(numbers.begin(), numbers.end()) -
                                       static_cast<double>(model.states())) < 1e-3;
  const bool chances = std::all_of(numbers.begin(), numbers.end(), is_chance) && sums_to_states;
  if (by_pair && !numbers.empty() && (chances || (!staged && numbers.size() != model.states()))) {
    std::replace_if(
        numbers.begin(), numbers.end(), [](double p) { return std::isnan(p); }, 0);
    return {.probabilities = std::move(numbers)};
  }
  if (!by_state) {
    throw InputError(fmt::format(
        "the policy's shape is ({}), but it needs an action for each of {} states, or a row of {} "
        "probabilities for each",
        fmt::join(shape, ", "), model.states(), model.actions()));
  }
  FixedPolicy policy;
  policy.actions.reserve(numbers.size());
  for (const double number : numbers) {
    if (!std::isnan(number) && (number != std::floor(number) || std::abs(number) > 1e9)) {
      throw PairError(policy.actions.size() % model.states(), kNoAction,
                      fmt::format("{} is not the number of an action", number));
    }
    policy.actions.push_back(std::isnan(number) ? kNoAction : static_cast<Action>(number));
  }
  return policy;
}

}  // namespace qtab
