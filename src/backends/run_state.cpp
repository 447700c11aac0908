#include "qtab/backends/run_state.h"

#include <algorithm>

#include "model/huge_pages.h"
#include "qtab/algorithms/registry.h"

namespace qtab {

namespace {

/// Calls `work` with the run's memory as its own type, if the algorithm has one.
template <class AnyRunState, class Work>
void with_memory(AnyRunState& run, Algorithm algorithm, const Work& work) {
  with_algorithm(algorithm, [&]<class A>(A) {
    if constexpr (HasMemory<A>) work(*std::any_cast<typename A::Memory>(&run.memory));
  });
}

}  // namespace

LoopFlags loop_flags_of(const Settings& settings, std::optional<StateAction> watched,
                        const std::optional<SurveyFindings>& survey) {
  return {.algorithm = settings.algorithm,
          .exploration = settings.exploration,
          .random_ties = settings.ties == Ties::kRandom,
          .alpha_by_visits = !settings.alpha,
          .alpha_has_power =
              !settings.alpha && (survey ? survey->alpha_power : settings.alpha_power) != 1,
          .alpha_decays = settings.alpha_decay != 1,
          .epsilon_per_step = settings.epsilon_per == Period::kStep,
          .watching = watched.has_value(),
          .watched = watched.value_or(StateAction{}),
          .rule = own_rule_of(settings.algorithm),
          .picks_next_action = traits_of(settings.algorithm).uses_next_action,
          .regrets = nullptr};
}

Hyperparameters<Scalar> hyperparameters_of(const Settings& settings,
                                           const std::optional<SurveyFindings>& survey) {
  const double fall = std::max(settings.epsilon - settings.epsilon_min, 0.0);
  Hyperparameters<Scalar> hyper{
      .gamma = settings.gamma,
      .alpha_visits =
          settings.alpha_visits.value_or(survey ? survey->alpha_visits : kUsualAlphaVisits),
      .alpha_power = survey ? survey->alpha_power : settings.alpha_power,
      .alpha_decay = settings.alpha_decay,
      .alpha_min = settings.alpha_min,
      .epsilon_decay = settings.epsilon_decay,
      .epsilon_drop = settings.epsilon_linear ? fall / *settings.epsilon_linear : 0,
      .epsilon_min = settings.epsilon_min,
      .temperature = settings.temperature,
      .ucb_c = settings.ucb_c,
      .max_steps = settings.max_steps.value(),
      .seed = settings.seed,
      .parameters = {}};
  const Traits& traits = traits_of(settings.algorithm);
  for (std::size_t i = 0; i < kMaxParameters && !traits.parameters[i].name.empty(); ++i) {
    hyper.parameters[i] = value_in(settings, traits.parameters[i]);
  }
  return hyper;
}

Progress<Scalar> first_progress(const Settings& settings) {
  Progress<Scalar> progress{};
  progress.agent_stream = seeded_stream(settings.seed, StreamUse::kAgent);
  progress.world_stream = seeded_stream(settings.seed, StreamUse::kWorld);
  progress.epsilon = settings.epsilon;
  progress.alpha = settings.alpha.value_or(1);
  return progress;
}

RunState first_state(const Settings& settings, std::size_t actions, std::vector<double> values) {
  RunState run;
  run.progress = first_progress(settings);
  reserve_huge(run.visits, values.size());
  run.visits.resize(values.size());
  run.table = Table(actions, std::move(values));
  run.estimates.assign(traits_of(settings.algorithm).estimates, run.table);
  with_algorithm(settings.algorithm, [&]<class A>(A) {
    if constexpr (HasMemory<A>) run.memory = typename A::Memory(run.table.states(), actions);
  });
  return run;
}

void restrict_actions(RunState& run, State state, std::span<const std::uint8_t> allowed) {
  check_mask(allowed, state, run.table.actions());
  run.table.restrict(state, allowed);
  for (Table& estimate : run.estimates) estimate.restrict(state, allowed);
}

void add_state(RunState& run, Algorithm algorithm, double value) {
  check_size(run.table.states() + 1, run.table.actions());
  run.table.add_row(value);
  for (Table& estimate : run.estimates) estimate.add_row(value);
  run.visits.resize(run.table.values().size());
  with_memory(run, algorithm, [](auto& memory) {
    if constexpr (requires { memory.add_state(); }) memory.add_state();
  });
}

void abandon_episode(RunState& run, Algorithm algorithm) {
  run.progress.totals.finished_steps = run.progress.totals.steps;
  run.progress.next_choice = 0;
  with_memory(run, algorithm, [](auto& memory) { memory.forget_episode(); });
}

void save_memory(const RunState& run, Algorithm algorithm, NamedArrays& arrays) {
  with_memory(run, algorithm, [&](const auto& memory) { memory.save(arrays); });
}

void load_memory(RunState& run, Algorithm algorithm, NamedArrays& arrays) {
  with_algorithm(algorithm, [&]<class A>(A) {
    if constexpr (HasMemory<A>) {
      run.memory.emplace<typename A::Memory>(run.table.states(), run.table.actions()).load(arrays);
    }
  });
}

}  // namespace qtab
