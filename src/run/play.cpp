#include "qtab/run/play.h"

#include "backends/scalar/sampled_world.h"

namespace qtab {
namespace {

Action random_action(const Model& model, State state, std::uint64_t bits) {
  std::vector<Action> allowed;
  for (Action action = 0; action < static_cast<Action>(model.actions()); ++action) {
    if (model.allowed(state, action)) allowed.push_back(action);
  }
  return allowed[below(bits, std::uint64_t{allowed.size()})];
}

}  // namespace

void play(const Model& model, std::span<const Action> policy, const PlayOptions& options,
          const std::function<bool(const Step&, std::uint64_t, std::uint64_t)>& on_step) {
  const Sampler sampler(model);
  SampledWorld world(sampler);
  auto stream = seeded_stream(options.seed, StreamUse::kPlay);
  for (std::uint64_t episode = 1; episode <= options.episodes; ++episode) {
    State state = world.first_start(stream);
    for (std::uint64_t number = 1;; ++number) {
      const Action action =
          policy.empty() ? random_action(model, state, stream.next()) : policy[state];
      Step step{world.sample(stream, model.pair(state, action)), state, action};
      step.truncated = number == options.max_steps;
      if (!on_step(step, episode, number)) return;
      if (step.terminated || step.truncated) break;
      state = step.next;
    }
  }
}

}  // namespace qtab
