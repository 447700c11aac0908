#pragma once

#include "qtab/learn/detail/loop_settings.h"
#include "qtab/learn/detail/random.h"

namespace qtab {

/// Running totals. The difference of two describes the episodes in between.
template <class L>
struct Totals {
  using Word = typename L::Word;
  Word episodes;  ///< Finished ones.
  Word steps;
  Word finished_steps;  ///< Steps of finished episodes.
  Word successes;
  typename L::Real total_return;  ///< Of finished episodes, undiscounted.
  Word watched_visits;
  Word watched_choices;
  typename L::Real regret;  ///< Counted only in a sweep that has checkpoints.

  /// Calls `visit(name, field...)` for each total, with that field of each of `totals`.
  static constexpr void fields(auto visit, auto&... totals) {
    visit("episodes", totals.episodes...);
    visit("steps", totals.steps...);
    visit("finished_steps", totals.finished_steps...);
    visit("successes", totals.successes...);
    visit("total_return", totals.total_return...);
    visit("watched_visits", totals.watched_visits...);
    visit("watched_choices", totals.watched_choices...);
    visit("regret", totals.regret...);
  }
};

/// All that changes as a run goes on, except its tables. Every field is 64 bits wide, so that a
/// run moves into and out of a lane word by word.
template <class L>
struct Progress {
  using Word = typename L::Word;
  using Real = typename L::Real;
  Stream<Word> agent_stream;
  Stream<Word> world_stream;
  Word state;
  Word next_choice;  ///< From `pack_choice`, if the next action has been picked already; else 0.
  Real epsilon;
  Real alpha;           ///< The constant step size, or a factor on the one that falls with visits.
  Real episode_return;  ///< Of the episode that the last step belonged to.
  Totals<L> totals;

  static constexpr void fields(auto visit, auto& self) {
    visit("agent_stream_low", self.agent_stream.low);
    visit("agent_stream_high", self.agent_stream.high);
    visit("world_stream_low", self.world_stream.low);
    visit("world_stream_high", self.world_stream.high);
    visit("state", self.state);
    visit("next_choice", self.next_choice);
    visit("epsilon", self.epsilon);
    visit("alpha", self.alpha);
    visit("episode_return", self.episode_return);
    Totals<L>::fields(visit, self.totals);
  }
};

/// A run pauses once it has finished this many episodes or taken this many steps.
template <class L>
struct PausePoint {
  typename L::Word episodes;
  typename L::Word steps;

  QTAB_INLINE auto reached_by(const Totals<L>& totals) const {
    return !((totals.episodes < episodes) && (totals.steps < steps));
  }
};

using RunTotals = Totals<Scalar>;
using Pause = PausePoint<Scalar>;

constexpr std::size_t bytes_in_fields(const Progress<Scalar>& progress) {
  std::size_t bytes = 0;
  Progress<Scalar>::fields([&](auto, auto field) { bytes += sizeof field; }, progress);
  return bytes;
}
static_assert(bytes_in_fields({}) == sizeof(Progress<Scalar>), "list every member in `fields`");

/// A count of episodes or steps that no run reaches.
inline constexpr std::uint64_t kNever = std::uint64_t{1} << 62;

/// Packs an action and the reason for it into a word that is never 0.
template <class Word>
QTAB_INLINE Word pack_choice(Word action, Word reason) {
  return shift_left<3>(action) | (reason + 4U);
}
template <class Word>
QTAB_INLINE Word packed_action(Word choice) {
  return shift_right<3>(choice);
}

/// The step size for a pair that has been updated `visits` times.
template <class L>
QTAB_INLINE auto step_size(const LoopFlags& flags, const Hyperparameters<L>& hyper,
                           const Progress<L>& progress, typename L::Real visits) {
  if (!flags.alpha_by_visits) return progress.alpha;
  auto falling = hyper.alpha_visits / (hyper.alpha_visits + visits);
  if (flags.alpha_has_power) [[unlikely]] {
    falling = power(falling, hyper.alpha_power);
  }
  return larger(progress.alpha * falling, hyper.alpha_min);
}

/// Whether the step about to be counted is the last that the episode is allowed.
template <class L>
QTAB_INLINE auto at_step_limit(const Hyperparameters<L>& hyper, const Totals<L>& totals) {
  return hyper.max_steps == totals.steps + 1U - totals.finished_steps;
}

template <class L>
QTAB_INLINE void count_watched(const LoopFlags& flags, Totals<L>& totals, typename L::Word state,
                               typename L::Word action) {
  if (!flags.watching) [[likely]] {
    return;
  }
  const auto there = state == std::uint64_t{flags.watched.state};
  const auto chosen = action == static_cast<std::uint64_t>(flags.watched.action);
  totals.watched_visits = count_if(totals.watched_visits, there);
  totals.watched_choices = count_if(totals.watched_choices, there && chosen);
}

template <class L>
QTAB_INLINE void count_regret(const LoopFlags& flags, Totals<L>& totals, typename L::Word pair) {
  if (flags.regrets != nullptr) [[unlikely]] {
    totals.regret = totals.regret + fetch(flags.regrets, pair);
  }
}

/// Counts a step, and moves the schedules on.
template <class L>
QTAB_INLINE void count_step(const LoopFlags& flags, const Hyperparameters<L>& hyper,
                            Progress<L>& progress, typename L::Real reward, typename L::Mask ended,
                            typename L::Mask goal) {
  using Real = typename L::Real;
  Totals<L>& totals = progress.totals;
  const auto first_step = totals.steps == totals.finished_steps;
  progress.episode_return = where(first_step, Real(0.0), progress.episode_return) + reward;
  totals.steps = totals.steps + 1U;
  const auto epsilon_falls = ended || typename L::Mask(flags.epsilon_per_step);
  if (!worth_doing(epsilon_falls)) [[likely]] {
    return;
  }
  const Real lowered = progress.epsilon * hyper.epsilon_decay - hyper.epsilon_drop;
  progress.epsilon = where(epsilon_falls, larger(lowered, hyper.epsilon_min), progress.epsilon);
  totals.episodes = count_if(totals.episodes, ended);
  totals.successes = count_if(totals.successes, goal);
  totals.finished_steps = where(ended, totals.steps, totals.finished_steps);
  totals.total_return =
      where(ended, totals.total_return + progress.episode_return, totals.total_return);
  if (flags.alpha_decays) {
    const Real decayed = larger(progress.alpha * hyper.alpha_decay, hyper.alpha_min);
    progress.alpha = where(ended, decayed, progress.alpha);
  }
}

/// A run in a lane. With vectors for fields, word k of lane i is at word k × lanes + i.
template <class L>
struct LaneRun {
  Progress<L> progress;
  Hyperparameters<L> hyper;
  PausePoint<L> pause;
  typename L::Word table;  ///< Where its table starts in `LaneBlock::tables`.
};

}  // namespace qtab
