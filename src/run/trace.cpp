#include "qtab/run/trace.h"

namespace qtab {

std::uint64_t Tracer::next_episode(std::uint64_t finished) {
  if (finished >= filter_.episodes.last) return kNever;
  return std::max(finished + 1, filter_.episodes.first - 1);
}

Observer* Tracer::observer(std::uint64_t finished) {
  const bool selected = finished + 1 >= filter_.episodes.first && finished < filter_.episodes.last;
  return selected ? static_cast<Observer*>(this) : nullptr;
}

void Tracer::on_step(const Step& step, Reason reason, std::uint64_t episode, std::uint64_t number,
                     double epsilon) {
  if (filter_.state.value_or(step.state) == step.state &&
      filter_.action.value_or(step.action) == step.action) {
    step_ = {step, episode, number, reason, epsilon, std::move(step_.updates)};
    ++traced_;
    on_traced(step_);
  }
  step_.updates.clear();
}

}  // namespace qtab
