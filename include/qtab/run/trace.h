#pragma once

#include "qtab/run/train.h"

namespace qtab {

/// One step of the real loop, with every update that it caused, in order.
struct TracedStep : Step {
  std::uint64_t episode = 0;
  std::uint64_t number = 0;
  Reason reason = Reason::kBest;
  double epsilon = 0;
  std::vector<Update> updates = {};
};

struct TraceFilter {
  Window episodes = {1, kNever};
  std::optional<State> state = {};
  std::optional<Action> action = {};
};

/// Hands the selected steps of a run to `on_traced`. Other episodes go by at full speed.
class Tracer : public Watcher, private Observer {
 public:
  explicit Tracer(const TraceFilter& filter) : filter_(filter) {}

  std::uint64_t next_episode(std::uint64_t finished) override;
  Observer* observer(std::uint64_t finished) override;
  void on_episode(const Run& /*run*/) override {}
  const TraceFilter& filter() const { return filter_; }
  std::uint64_t traced() const { return traced_; }

 protected:
  virtual void on_traced(const TracedStep& step) = 0;

 private:
  void on_update(const Update& update) override { step_.updates.push_back(update); }
  void on_step(const Step& step, Reason reason, std::uint64_t episode, std::uint64_t number,
               double epsilon) override;

  TraceFilter filter_;
  TracedStep step_;
  std::uint64_t traced_ = 0;
};

/// A trace for people stops here, unless they give a budget or a selection.
inline constexpr std::uint64_t kUsualTracedEpisodes = 3;

/// Trains a run as far as the tracer wants. Throws `InputError` if the budget ends it too soon.
void trace(Run& run, Tracer& tracer, const StopFlag* stop = nullptr);

}  // namespace qtab
