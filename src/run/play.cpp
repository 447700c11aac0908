#include "qtab/run/play.h"

#include "backends/scalar/sampled_world.h"

namespace qtab {

void play(const Model& model, std::span<const Action> policy, const PlayOptions& options,
          const std::function<bool(const Step&, std::uint64_t, std::uint64_t)>& on_step) {
  const Sampler sampler(model);
  SampledWorld world(sampler);
  auto stream = seeded_stream(options.seed, StreamUse::kPlay);
  const std::vector<double> level =
      policy.empty() ? uniform_table(model, 0) : std::vector<double>();
  const auto at_random = [&](State state) {
    const auto row = std::span(level).subspan(model.pair(state, 0), model.actions());
    return static_cast<Action>(EpsilonGreedy<>{1}.sample(row, stream.next()).action);
  };
  for (std::uint64_t episode = 1; episode <= options.episodes; ++episode) {
    State state = world.first_start(stream);
    for (std::uint64_t number = 1;; ++number) {
      const Action action = policy.empty() ? at_random(state) : policy[state];
      Step step{world.sample(stream, model.pair(state, action)), state, action};
      step.truncated = number == options.max_steps;
      if (!on_step(step, episode, number)) return;
      if (step.terminated || step.truncated) break;
      state = step.next;
    }
  }
}

}  // namespace qtab
