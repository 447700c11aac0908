#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "io/worlds/presentation.h"
#include "qtab/io/worlds/world_json.h"

namespace qtab {
namespace {

/// The shortest text that reads back as the same bits.
std::string exact_json_number(double value) {
  return value == 0 && std::signbit(value) ? "-0.0" : fmt::format("{}", value);
}

/// The states that episodes end in only by reaching a goal.
std::vector<bool> find_goal_states(const Model& model) {
  std::vector<bool> goal(model.states());
  for (const Outcome outcome : model.outcomes()) {
    if (model.effect(outcome).goal) goal[outcome.next] = true;
  }
  for (const Outcome outcome : model.outcomes()) {
    if (model.effect(outcome).terminated && !model.effect(outcome).goal) goal[outcome.next] = false;
  }
  return goal;
}

class WorldExporter {
 public:
  WorldExporter(const World& world, const std::function<void(std::string_view)>& write)
      : world_(world), model_(world.model), write_(write) {}

  void run() {
    put("{{\n  \"n_actions\": {},\n", model_.actions());
    if (const auto limit = model_.own_step_limit()) put("  \"max_episode_steps\": {},\n", *limit);
    const Json looks = looks_json(world_);
    for (const auto& item : looks.items()) {
      put("  \"{}\": {},\n", item.key(), dump_json(item.value()));
    }
    put_starts();
    if (model_.names_goals()) put_goals();
    put_outcome_list(
        "reward_noise", [](Outcome, const Effect& effect) { return effect.noise > 0; }, true);
    if (world_.log) put_log();
    put("  \"P\": {{\n");
    for (State state = 0; state < model_.states(); ++state) put_state(state);
    put("  }}\n}}\n");
    flush();
  }

 private:
  template <class... Values>
  void put(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Values>(values)...);
    if (buffer_.size() >= std::size_t{1} << 16) flush();
  }

  void flush() {
    write_({buffer_.data(), buffer_.size()});
    buffer_.clear();
  }

  void put_starts() {
    std::vector<double> chances(model_.states());
    for (const Start& start : model_.starts()) chances[start.state] = start.probability;
    put("  \"initial_state_distrib\": [{}],\n", fmt::join(chances, ", "));
  }

  void put_log() {
    put("  \"starts_seen\": {},\n  \"log\": [", world_.log->starts_seen);
    std::string_view before;
    for (const LoggedStep& step : world_.log->steps) {
      put("{}[{}, {}, {}, {}, {:d}]", std::exchange(before, ", "), step.state, step.action,
          exact_json_number(step.reward), step.next, step.terminated);
    }
    put("],\n");
  }

  void put_goals() {
    const std::vector<bool> is_goal = find_goal_states(model_);
    std::vector<State> states;
    for (State state = 0; state < model_.states(); ++state) {
      if (is_goal[state]) states.push_back(state);
    }
    put("  \"goal_states\": [{}],\n", fmt::join(states, ", "));
    put_outcome_list(
        "goal_outcomes",
        [&](Outcome outcome, const Effect& effect) {
          return effect.goal && !is_goal[outcome.next];
        },
        false);
  }

  /// Lists the chosen outcomes under `key`, which is left out if there are none.
  void put_outcome_list(std::string_view key, const auto& chosen, bool with_noise) {
    bool any = false;
    for (std::size_t pair = 0; pair < model_.pairs(); ++pair) {
      const auto outcomes = model_.outcomes(pair);
      for (std::size_t position = 0; position < outcomes.size(); ++position) {
        const Effect& effect = model_.effect(outcomes[position]);
        if (!chosen(outcomes[position], effect)) continue;
        if (!any) put("  \"{}\": [", key);
        put("{}[{}, {}, {}", any ? ", " : "", pair / model_.actions(), pair % model_.actions(),
            position);
        if (with_noise) put(", {}", effect.noise);
        put("]");
        any = true;
      }
    }
    if (any) put("],\n");
  }

  void put_state(State state) {
    put("    \"{}\": {{", state);
    std::string_view before_action;
    for (Action action = 0; action < static_cast<Action>(model_.actions()); ++action) {
      if (!model_.allowed(state, action)) continue;
      put("{}\"{}\": [", std::exchange(before_action, ", "), action);
      std::string_view before_outcome;
      for (const Outcome outcome : model_.outcomes(state, action)) {
        const Effect& effect = model_.effect(outcome);
        put("{}[{}, {}, {}, {}]", std::exchange(before_outcome, ", "), effect.probability,
            outcome.next, exact_json_number(effect.reward), effect.terminated);
      }
      put("]");
    }
    put("}}{}\n", state + 1 < model_.states() ? "," : "");
  }

  const World& world_;
  const Model& model_;
  const std::function<void(std::string_view)>& write_;
  fmt::memory_buffer buffer_;
};

}  // namespace

void export_world(const World& world, const std::function<void(std::string_view)>& write) {
  WorldExporter(world, write).run();
}

}  // namespace qtab
