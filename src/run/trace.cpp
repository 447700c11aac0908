#include "qtab/run/trace.h"

#include <fmt/format.h>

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

void trace(Run& run, Tracer& tracer, const StopFlag* stop) {
  const Window wanted = tracer.filter().episodes;
  if (wanted.last < run.settings.episodes.value_or(kMaxCount)) run.settings.episodes = wanted.last;
  if (train(run, {.stop = stop, .watchers = {&tracer}}).interrupted) throw Interrupted();
  tracer.on_episode(run);
  const RunTotals& totals = run.totals();
  if (totals.episodes + (totals.steps > totals.finished_steps ? 1 : 0) >= wanted.first) return;
  throw InputError(fmt::format("the budget ends the run after {} episode{}, before ",
                               totals.episodes, totals.episodes == 1 ? "" : "s") +
                   mention("episode", std::to_string(wanted.first)));
}

}  // namespace qtab
