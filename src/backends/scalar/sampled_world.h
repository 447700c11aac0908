#pragma once

#include "backends/sampling.h"
#include "qtab/backends/run_state.h"

namespace qtab {

/// A model as a world that one run steps through.
class SampledWorld {
 public:
  explicit SampledWorld(const Sampler& sampler) : view_(sampler.view) {}

  State first_start(Stream<std::uint64_t>& stream) const {
    return static_cast<State>(draw_start(view_, stream.next()));
  }

  QTAB_INLINE Transition sample(Stream<std::uint64_t>& stream, std::uint64_t pair) {
    if (!view_.random) return transition_of(pair);
    bits_ = stream.next();
    const auto draw = begin_move(view_, pair, bits_);
    const auto move = view_.shared > 0 ? draw.move : own_or_alias(draw, view_.moves[2 * draw.move]);
    Transition transition = transition_of(move);
    transition.reward = with_noise(view_, transition.reward, move, stream);
    return transition;
  }

  QTAB_INLINE Transition step(auto& learner, State state, Action action) {
    return sample(learner.progress.world_stream, learner.pair(state, action));
  }

  QTAB_INLINE State reset() const { return static_cast<State>(draw_start(view_, bits_)); }

 private:
  QTAB_INLINE Transition transition_of(std::uint64_t move) const {
    const std::uint64_t word = view_.moves[2 * move];
    return {.next = static_cast<State>(word & Sampler::kStateBits),
            .reward = from_bits(view_.moves[2 * move + 1]),
            .terminated = has_bit(word, Sampler::kTerminated),
            .goal = has_bit(word, Sampler::kGoal)};
  }

  Sampler::View view_;
  std::uint64_t bits_ = 0;
};

/// Steps runs through a model. The sampler must outlive it.
Stepper stepper_in(const Sampler& sampler);

}  // namespace qtab
