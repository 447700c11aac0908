#include "qtab/run/run.h"

#include <fmt/format.h>

#include <utility>

#include "qtab/algorithms/registry.h"
#include "qtab/exact/effort.h"
#include "qtab/model/builder.h"
#include "qtab/worlds/builtins.h"

namespace qtab {
namespace {

std::vector<double> checked_table(std::span<const double> table, std::size_t states,
                                  std::size_t actions, const Model* model) {
  if (table.size() != states * actions) {
    throw InputError(
        fmt::format("the table has {} values, but the world has {} states and {} actions",
                    table.size(), states, actions));
  }
  std::vector<double> values(table.size(), kForbidden);
  for (std::size_t pair = 0; pair < table.size(); ++pair) {
    if (model != nullptr && model->outcomes(pair).empty()) continue;
    if (!(std::abs(table[pair]) <= kMaxMagnitude)) {
      throw InputError(fmt::format("state {}, action {}: value {} is not from -1e100 to 1e100",
                                   pair / actions, pair % actions, table[pair]));
    }
    values[pair] = table[pair] + 0.0;
  }
  return values;
}

Run start_any(const Outline& outline, const Model* model, Settings given,
              std::span<const double> first_table) {
  if (!first_table.empty()) given.q_init = 0;
  Run run{nullptr, resolve(given, outline), {}};
  std::vector<double> values;
  if (first_table.empty()) {
    const Settings& settings = run.settings;
    const double value =
        settings.q_init.value_or(optimistic_value(outline, settings.gamma, *settings.max_steps));
    values = model != nullptr ? uniform_table(*model, value)
                              : std::vector(outline.states * outline.actions, value);
  } else {
    values = run.first_table = checked_table(first_table, outline.states, outline.actions, model);
    run.settings.q_init.reset();
  }
  run.state = first_state(run.settings, outline.actions, std::move(values));
  return run;
}

}  // namespace

Window parse_window(const Message& what, std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto end = [&](std::string_view part, std::uint64_t if_empty) {
    return part.empty() && colon != text.npos ? if_empty : parse_count(what, part, 1, kMaxCount);
  };
  const Window window{end(text.substr(0, colon), 1), end(text.substr(colon + 1), kMaxCount)};
  if (window.first > window.last) {
    throw InputError(what + " " + quote(text) + " ends before it starts");
  }
  return window;
}

void check_window(std::optional<Window> window, const Settings& settings) {
  const Pause budget = budget_of(settings);
  if (window && window->first > std::min(budget.episodes, budget.steps)) {
    throw InputError(
        mention("window") +
        fmt::format(" starts at episode {}, after the budget ends the run", window->first));
  }
}

std::uint64_t longest_kept_episode(std::size_t states) {
  return std::max<std::uint64_t>(10'000'000, default_step_limit(states));
}

void check_episodes_fit(const Settings& settings, std::size_t states) {
  const Traits& traits = traits_of(settings.algorithm);
  const std::uint64_t longest = longest_kept_episode(states);
  if (!traits.keeps_episode || *settings.max_steps <= longest) return;
  throw InputError(fmt::format("{} keeps each episode in memory, so ", traits.name) +
                   mention("max_steps") +
                   fmt::format(" can be at most {}, not {}", longest, *settings.max_steps));
}

void History::record(const Progress<Scalar>& progress) {
  if (progress.totals.episodes != next_episode()) return;
  points.push_back({progress.totals, progress.epsilon});
  if (points.size() < kMostPoints) return;
  for (std::size_t i = 0; i < kMostPoints / 2; ++i) points[i] = points[2 * i + 1];
  points.resize(kMostPoints / 2);
  spacing *= 2;
}

Pause budget_of(const Settings& settings) {
  return {settings.episodes.value_or(kNever), settings.steps.value_or(kNever)};
}

double share_done(const RunTotals& totals, const Settings& settings) {
  const Pause budget = budget_of(settings);
  return std::max(static_cast<double>(totals.episodes) / budget.episodes,
                  static_cast<double>(totals.steps) / budget.steps);
}

std::vector<double> behaviour_policy(const Run& run) {
  const RunState& learned = run.state;
  const LoopFlags flags = loop_flags_of(run.settings);
  const Hyperparameters<Scalar> hyper = hyperparameters_of(run.settings);
  return probabilities_by_state(learned.table, [&](State state) {
    const double* visits = &learned.visits[learned.table.pair(state, 0)];
    return BehaviourPolicy<Scalar>(flags, hyper, learned.progress.epsilon, visits);
  });
}

bool Run::finished() const { return budget_of(settings).reached_by(totals()); }

Run start_run(std::shared_ptr<const World> world, const Settings& settings,
              std::span<const double> first_table) {
  // The defaults are the same for all draws of a random world, as in a sweep.
  const Outline outline = outline_of(world->model);
  world = world_for_seed(std::move(world), settings.seed);
  Run run = start_any(outline, &world->model, settings, first_table);
  run.world = std::move(world);
  return run;
}

Run start_run(const Outline& world, const Settings& settings, std::span<const double> first_table) {
  return start_any(world, nullptr, settings, first_table);
}

Run rewind(const Run& run) {
  Run again = start_run(run.world, run.settings, run.first_table);
  if (!run.finished()) again.settings.steps = run.totals().steps;
  return again;
}

void resume_with(Run& run, const Assignments& given) {
  check_episodes_fit(run.settings, run.state.table.states());
  Settings wanted = run.settings;
  wanted.episodes = wanted.steps = std::nullopt;
  wanted = with_assignments(wanted, given);
  auto episodes = std::exchange(wanted.episodes, run.settings.episodes);
  auto steps = std::exchange(wanted.steps, run.settings.steps);
  for (const Setting* setting : settings_of({&run.settings, 1})) {
    if (setting->get(wanted) == setting->get(run.settings)) continue;
    throw InputError("a resumed run keeps its settings, and its " + mention(setting->name) +
                     " is " + to_text(setting->get(run.settings)));
  }
  if (!episodes && !steps) {
    if (!run.finished()) return;
    episodes = run.settings.episodes;
    steps = run.settings.steps;
  }
  const auto further = [](std::optional<std::uint64_t> more, std::uint64_t done) {
    return more ? std::optional(std::min(done + *more, kMaxCount)) : std::nullopt;
  };
  run.settings.episodes = further(episodes, run.totals().episodes);
  run.settings.steps = further(steps, run.totals().steps);
}

std::vector<double> masked_table(const Model& model, std::span<const double> table) {
  return checked_table(table, model.states(), model.actions(), &model);
}

std::vector<double> transferred_table(const Table& table, const Model& model) {
  if (table.states() != model.states() || table.actions() != model.actions()) {
    throw InputError(fmt::format("the agent has {} states and {} actions, but the world {} and {}",
                                 table.states(), table.actions(), model.states(), model.actions()));
  }
  std::vector<double> values = table.values();
  for (double& value : values) value = std::max(value, -kMaxMagnitude);
  return masked_table(model, values);
}

std::shared_ptr<const World> stand_in_world(const Run& run) {
  const Table& table = run.state.table;
  ModelBuilder builder(table.states(), table.actions());
  std::vector<State> acting;
  for (State state = 0; state < table.states(); ++state) {
    if (table.best(state).allowed > 0) acting.push_back(state);
    for (Action action = 0; action < static_cast<Action>(table.actions()); ++action) {
      if (table.row(state)[action] != kForbidden) builder.add(state, action, state, {1, 0, true});
    }
  }
  for (const State state : acting) builder.add_start(state, 1.0 / acting.size());
  auto world = std::make_shared<World>(World{"", std::move(builder).build()});
  world->labelled = run.state_names.size() == table.states();
  if (world->labelled) world->state_names = run.state_names;
  return world;
}

}  // namespace qtab
