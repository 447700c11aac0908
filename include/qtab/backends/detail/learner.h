#pragma once

#include <optional>

#include "qtab/algorithms/algorithm.h"
#include "qtab/backends/run_state.h"
#include "qtab/learn/policy.h"

namespace qtab {

/// Softmax and UCB, and ε-greedy among some but not all of a row: kept out of the hot loop.
Choice choose_by_scanning(const RunState& run, const LoopFlags& flags,
                          const Hyperparameters<Scalar>& hyper, State state, double epsilon,
                          std::uint64_t bits);
double expectation_by_scanning(const RunState& run, const LoopFlags& flags,
                               const Hyperparameters<Scalar>& hyper, State state, double epsilon);

/// What a user's rule needs of a learner.
struct RuleCall {
  const LoopFlags& flags;
  const Hyperparameters<Scalar>& hyper;
  Progress<Scalar>& progress;
  Observer* observer;
};
void prepare_own_rule(RunState& run, const RuleCall& call);
/// Throws `InputError` if the rule does what it must not. The tables then stay sound.
void apply_own_rule(RunState& run, const RuleCall& call, const Step& step, double alpha,
                    std::uint64_t next_action);

/// A reference to the run's memory as its own type, or nothing.
template <class A>
QTAB_INLINE decltype(auto) memory_of([[maybe_unused]] RunState& run) {
  if constexpr (HasMemory<A>) return std::any_cast<typename A::Memory&>(run.memory);
  if constexpr (!HasMemory<A>) return std::monostate();
}

/// What algorithm `A` works with in a single run: choices, step sizes and updates. It holds a copy
/// of the progress, which can then live in registers, and writes it back when it is destroyed.
///
/// `kFast` compiles the rare cases out. It needs flags that are `on_fast_path`, no observer and no
/// masks that change.
template <class A, bool kFast>
class Learner {
  using Rule = typename PartsOf<A>::Rule;
  static constexpr const Traits& kTraits = PartsOf<A>::kTraits;
  static constexpr bool kFindsBestLate = kFast && kTraits.changes_many_values;
  static constexpr bool kIsOwnRule = std::is_same_v<A, OwnRule>;
  using Row = TableRow<kFindsBestLate>;

 public:
  /// A step as a rule reads it: see `RuleInput`.
  struct Input : Step, Given<PartsOf<A>, Scalar> {
    Row next_q;
    const Learner& learner;

    QTAB_INLINE TableRow<> next_estimate(std::uint64_t which) const {
      return {learner.run_.estimates[which], next};
    }
    QTAB_INLINE double expected_next_q() const {
      const double epsilon = learner.progress.epsilon;
      if (terminated) return 0;  // The row may allow no action.
      if (learner.flags.exploration == Exploration::kEpsilonGreedy) [[likely]] {
        return EpsilonGreedy<>{epsilon}.expectation(next_q);
      }
      return expectation_by_scanning(learner.run_, learner.shared_flags_, learner.hyper, next,
                                     epsilon);
    }
  };

  QTAB_INLINE Learner(RunState& run, const LoopFlags& flags, const Hyperparameters<Scalar>& hyper,
                      Observer* observer = nullptr)
      : flags(kFast ? on_fast_path(flags) : flags),
        hyper(hyper),
        progress(run.progress),
        memory(memory_of<A>(run)),
        run_(run),
        shared_flags_(flags),
        observer_(observer) {
    if constexpr (kFindsBestLate) run.table.mark_stale();
    if constexpr (kIsOwnRule) prepare_own_rule(run, rule_call());
  }
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  QTAB_INLINE ~Learner() { run_.progress = progress; }

  // What a loop calls.

  /// The action that was picked with the last step, else a new one. It draws either way, as lanes
  /// do.
  QTAB_INLINE Choice act(State state) {
    const std::uint64_t bits = draw();
    if constexpr (kTraits.plans) return A::act(*this, state, bits);
    const std::uint64_t picked = progress.next_choice;
    if (!kTraits.uses_next_action || picked == 0) return choose(state, bits);
    progress.next_choice = 0;
    return {static_cast<Action>(packed_action(picked)), static_cast<Reason>(picked & 3)};
  }

  /// Learns from a step and counts it. `next_action` is for a caller that has picked it already.
  QTAB_INLINE void observe(const Step& step, std::optional<Action> next_action = {}) {
    Input t = input_of(step);
    if (picks_next_action<A>(flags)) t.picked = pick_next(step, next_action);
    if constexpr (kTraits.uses_coin) t.bits = draw();
    if constexpr (HasMemory<A>) {
      A::learn(*this, t);
    } else if constexpr (kIsOwnRule) {
      apply_own_rule(run_, rule_call(), step, alpha_of(step.state, step.action), t.picked);
      run_.visits[pair(step.state, step.action)] += 1;
    } else {
      apply_rule(t);
    }
    count_watched(flags, progress.totals, step.state, step.action);
    count_regret(flags, progress.totals, pair(step.state, step.action));
    count_step(flags, hyper, progress, step.reward, step.terminated || step.truncated, step.goal);
    progress.state = step.next;
  }

  QTAB_INLINE bool observed() const { return !kFast && observer_ != nullptr; }

  // What an algorithm's `learn` calls.

  QTAB_INLINE std::uint64_t draw() { return progress.agent_stream.next(); }
  QTAB_INLINE std::size_t pair(State state, Action action) const {
    return run_.table.pair(state, action);
  }
  QTAB_INLINE double value(State state, Action action) const {
    return value_in(run_.table, state, action);
  }
  QTAB_INLINE const Table& table() const { return run_.table; }
  /// Whether the step's action was a best one. Ask before changing any value.
  QTAB_INLINE bool was_greedy(const Step& step) const {
    return value(step.state, step.action) >= run_.table.best(step.state).value;
  }

  /// The pair's step size; the visit then counts.
  QTAB_INLINE double visit(State state, Action action) {
    const double alpha = alpha_of(state, action);
    run_.visits[pair(state, action)] += 1;
    return alpha;
  }

  /// What the rule says follows the step; 0 if it terminated.
  QTAB_INLINE static double future(const Input& t) {
    return where(t.terminated, 0.0, Rule::future(t));
  }

  /// The rule's update of the step's own pair, not yet applied. It counts as a visit.
  QTAB_INLINE Update update_for(const Input& t) {
    const double ahead = future(t);  // First, since UCB's expectation reads the visits.
    return towards(Update::Kind::kStep, t, visit(t.state, t.action), ahead);
  }

  /// The same for a remembered step, which is no visit.
  QTAB_INLINE Update replay(const Step& step) const {
    static_assert(!kTraits.uses_next_action && !kTraits.uses_coin,
                  "a remembered step has no next action and no coin");
    return towards(Update::Kind::kPlanned, step, alpha_of(step.state, step.action),
                   future(input_of(step)));
  }

  /// Moves a value by its step size times `error`, by default its distance from the target.
  QTAB_INLINE void apply(const Update& update, double error) { change(run_.table, update, error); }
  QTAB_INLINE void apply(const Update& update) {
    apply(update, update.target - value(update.state, update.action));
  }

  /// Takes a whole table, [state][action], that was worked out in some other way.
  void write(std::span<const double> values) {
    constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
    for (std::size_t pair = 0; pair < values.size(); ++pair) {
      const double before = run_.table.values()[pair];
      if (values[pair] == before) continue;
      const auto state = static_cast<State>(pair / run_.table.actions());
      const auto action = static_cast<Action>(pair % run_.table.actions());
      run_.table.set(state, action, values[pair]);
      if (!observed()) continue;
      observer_->on_update({Update::Kind::kWritten, state, action, kNone, kNone, 0, 0, -1, before,
                            kNone, values[pair]});
    }
  }

  /// All that a plain rule does with a step.
  QTAB_INLINE void apply_rule(const Input& t) {
    Update update = update_for(t);
    if constexpr (kTraits.estimates == 0) {
      apply(update);
    } else {
      update.estimate = static_cast<int>(Rule::estimate_to_update(t));
      Table& own = run_.estimates[update.estimate];
      change(own, update, update.target - value_in(own, t.state, t.action));
      double values[kTraits.estimates] = {};
      for (std::size_t i = 0; i < kTraits.estimates; ++i) {
        values[i] = value_in(run_.estimates[i], t.state, t.action);
      }
      run_.table.set(t.state, t.action, Rule::combined(values));
    }
  }

  const LoopFlags flags;
  const Hyperparameters<Scalar>& hyper;
  Progress<Scalar> progress;
  decltype(memory_of<A>(std::declval<RunState&>())) memory;

 private:
  QTAB_INLINE RuleCall rule_call() { return {shared_flags_, hyper, progress, observer_}; }

  QTAB_INLINE Input input_of(const Step& step) const {
    return {step, {hyper.parameters}, {run_.table, step.next}, *this};
  }

  QTAB_INLINE Action pick_next(const Step& step, std::optional<Action> known) {
    const std::uint64_t bits = draw();
    if (step.terminated) return 0;
    if (known) return *known;
    const Choice choice = choose(step.next, bits);
    if (!step.truncated) {
      progress.next_choice = pack_choice(static_cast<std::uint64_t>(choice.action),
                                         static_cast<std::uint64_t>(choice.reason));
    }
    return choice.action;
  }

  /// `BehaviourPolicy::sample`, with short cuts through the table's list of best actions.
  QTAB_INLINE Choice choose(State state, std::uint64_t bits) const {
    if constexpr (kFindsBestLate) run_.table.find_best_actions(state);
    if (flags.exploration == Exploration::kEpsilonGreedy) [[likely]] {
      const Table::BestActions& best = run_.table.best(state);
      const std::uint64_t actions = run_.table.actions();
      if (EpsilonGreedy<>{progress.epsilon}.explores(bits)) [[unlikely]] {
        if (best.allowed == actions) return {Action(below(bits, actions)), Reason::kExplored};
      } else if (best.ties == 1) [[likely]] {
        return {best.action(), Reason::kBest};
      } else if (!flags.random_ties) {
        return {best.action(), Reason::kTie};
      } else if (best.ties <= Table::kMostListed) {
        return {best.action(below(bits, std::uint64_t{best.ties})), Reason::kTie};
      } else if (best.ties == actions) {
        return {Action(below(bits, actions)), Reason::kTie};
      }
    }
    return choose_by_scanning(run_, shared_flags_, hyper, state, progress.epsilon, bits);
  }

  QTAB_INLINE double alpha_of(State state, Action action) const {
    return step_size(flags, hyper, progress, run_.visits[pair(state, action)]);
  }

  QTAB_INLINE Update towards(Update::Kind kind, const Step& step, double alpha,
                             double ahead) const {
    const double target = td_target(step.reward, hyper.gamma, ahead, false);
    return {kind, step.state, step.action, alpha, target, step.reward, ahead};
  }

  QTAB_INLINE static double value_in(const Table& table, State state, Action action) {
    return kFast ? table.values()[table.pair(state, action)] : table.value(state, action);
  }

  QTAB_INLINE void change(Table& table, Update update, double error) {
    update.before = value_in(table, update.state, update.action);
    update.error = error;
    update.after = corrected(update.before, update.alpha, error);
    if constexpr (kFindsBestLate) {
      table.raw_value(update.state, update.action) = update.after;
    } else {
      table.set(update.state, update.action, update.after);
    }
    if (observed()) observer_->on_update(update);
  }

  RunState& run_;
  const LoopFlags& shared_flags_;  ///< For calls out of line, so that `flags` stays a constant.
  Observer* observer_;
};

}  // namespace qtab
