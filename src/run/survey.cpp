#include "qtab/run/survey.h"

#include <algorithm>
#include <memory>
#include <numeric>

#include "qtab/backends/detail/loop.h"
#include "qtab/model/from_data.h"
#include "qtab/run/run.h"

namespace qtab {
namespace {

class Survey {
 public:
  Survey(const RunState& run, const Settings& settings, std::function<Transition(Action)> step,
         std::function<State()> reset)
      : step_(std::move(step)),
        reset_(std::move(reset)),
        outline_{run.table.states(), run.table.actions()},
        first_value_(run.table.best(run.progress.state).value),
        nearness_(run.table.values().size()),
        pairs_(nearness_.size()),
        seen_(outline_.states),
        starts_(outline_.states),
        row_(outline_.actions),
        began_at_(run.progress.totals),
        budget_(budget_of(settings)) {}

  void advance(RunState& run, const StepRequest& request) {
    const LoopFlags flags = loop_flags_of(request.settings, request.watched);
    const Hyperparameters<Scalar> hyper = hyperparameters_of(request.settings);
    const RunTotals& totals = run.progress.totals;
    while (!run.survey && !request.pause.reached_by(totals)) {
      const Progress<Scalar> before = run.progress;
      const auto state = static_cast<State>(before.state);
      const auto pick =
          EpsilonGreedy<>{0}.sample(nearness_in(run, state), run.progress.agent_stream.next());
      const auto action = static_cast<Action>(pick.action);
      Step step{step_(action), state, action};
      step.truncated |= at_step_limit(hyper, totals);
      // The run learns meanwhile, so that one that is cut short has lost nothing.
      with_algorithm(flags.algorithm, [&]<class A>(A) {
        Learner<A, false>(run, flags, hyper, request.observer).observe(step);
      });
      run.progress.next_choice = 0;
      if (request.observer != nullptr) {
        request.observer->on_step(step, Reason::kExplored, before.totals.episodes + 1,
                                  totals.steps - before.totals.finished_steps, 1);
      }
      if (step.terminated || step.truncated) run.progress.state = reset_();
      keep_up_with(run);
      note(run, step);
      const bool time_to_look = log_.size() % pairs_.size() == 0;
      if (end().reached_by(totals) || (time_to_look && is_complete(run))) {
        conclude(run, request.settings);
      }
    }
  }

 private:
  struct Tries {
    std::uint32_t count = 0;
    std::uint32_t first = 0;  ///< Its row in the log.
  };

  /// It takes a quarter of the budget at most.
  Pause end() const {
    const std::uint64_t steps = std::min(budget_.steps - began_at_.steps, default_budget(outline_));
    return {began_at_.episodes + (budget_.episodes - began_at_.episodes) / 4 + 1,
            began_at_.steps + steps / 4 + 1};
  }

  void keep_up_with(const RunState& run) {
    if (run.table.states() == outline_.states) return;
    grew_ = true;
    outline_.states = run.table.states();
    nearness_.resize(run.table.values().size());
    pairs_.resize(nearness_.size());
    seen_.resize(outline_.states);
    starts_.resize(outline_.states);
  }

  /// Whether a growing table still has many moves that were never tried.
  bool has_no_end_in_sight(const RunState& run) const {
    std::ptrdiff_t lead = 0;
    for (std::size_t pair = 0; grew_ && pair < pairs_.size(); ++pair) {
      if (run.table.values()[pair] != kForbidden && seen_[pair / outline_.actions])
        lead += pairs_[pair].count == 0 ? 4 : -1;
    }
    return lead > 0;
  }

  RowView<double> nearness_in(const RunState& run, State state) {
    for (std::size_t a = 0; a < row_.size(); ++a) {
      const bool allowed = run.table.row(state)[a] != kForbidden;
      row_[a] = allowed ? nearness_[run.table.pair(state, 0) + a] : kForbidden;
    }
    return {row_.data(), row_.size()};
  }

  void note(const RunState& run, const Step& step) {
    const std::size_t pair = run.table.pair(step.state, step.action);
    const auto onward = step.terminated ? static_cast<State>(run.progress.state) : step.next;
    nearness_[pair] = best_value(nearness_in(run, onward)) - 1;
    starts_[step.state] += began_ ? 1 : 0;
    began_ = step.terminated || step.truncated;
    seen_[step.state] = true;
    seen_[onward] = true;
    if (pairs_[pair].count++ == 0) pairs_[pair].first = log_.size();
    log_.push_back({step.state, step.action, step.next, {1, step.reward, step.terminated}});
    const MoveRow& first = log_[pairs_[pair].first];
    stochastic_ |= first.next != step.next || first.effect != log_.back().effect;
  }

  /// Whether every move that it knows of has been tried often enough to show its outcomes.
  bool is_complete(const RunState& run) const {
    const std::uint32_t enough = stochastic_ ? 20 : 3;
    for (std::size_t pair = 0; pair < pairs_.size(); ++pair) {
      const bool known = seen_[pair / outline_.actions] && run.table.values()[pair] != kForbidden;
      if (known && pairs_[pair].count < enough) return false;
    }
    return true;
  }

  /// The least first value that is optimistic in the world as the survey saw it.
  double optimistic_start(const Model& model, const Settings& settings) const {
    const double bound = optimistic_value(outline_of(model), settings.gamma, *settings.max_steps);
    if (bound == 0) return 0;
    const std::vector<double> q = solve_exactly(model, settings.gamma, effort_for(0)).q;
    return q.empty() ? bound : std::fmin(std::max(best_value(q), 0.0), bound);
  }

  void conclude(RunState& run, const Settings& settings) {
    const bool saw_all = !stochastic_ && is_complete(run);
    const double episodes = std::reduce(starts_.begin(), starts_.end());
    for (double& share : starts_) share /= episodes;
    const Model model = estimate_model({outline_.states, outline_.actions, starts_}, log_).model;
    Outline seen = outline_of(model);
    seen.stochastic = stochastic_;
    // Where optimism could never wear off, the greedy policy would take moves that it never tried.
    double start = has_no_end_in_sight(run) ? 0 : optimistic_start(model, settings);
    // With no reward found, the user's word for one is all that there is to go by.
    if (start == 0 && !saw_all) start = std::max(first_value_, 0.0);
    if (start != first_value_) {
      RunState fresh = first_state(settings, outline_.actions, std::vector(pairs_.size(), start));
      fresh.progress = run.progress;
      std::vector<std::uint8_t> mask(outline_.actions);
      for (State state = 0; state < outline_.states; ++state) {
        const auto row = run.table.row(state);
        std::transform(row.begin(), row.end(), mask.begin(),
                       [](double q) { return q != kForbidden; });
        restrict_actions(fresh, state, mask);
      }
      run = std::move(fresh);
    }
    run.progress.epsilon = settings.epsilon;
    const StepSizeFall fall = default_step_size(seen);
    run.survey = {start, fall.visits, fall.power};
  }

  std::function<Transition(Action)> step_;
  std::function<State()> reset_;
  Outline outline_;
  double first_value_;
  /// Minus the steps to the least tried move, learned as in Korf's real-time A*.
  std::vector<double> nearness_;
  std::vector<Tries> pairs_;
  std::vector<bool> seen_;
  std::vector<double> starts_;
  bool began_ = true;  ///< Whether the next step is an episode's first.
  std::vector<MoveRow> log_;
  bool stochastic_ = false;
  std::vector<double> row_;
  RunTotals began_at_;
  Pause budget_;
  bool grew_ = false;
};

}  // namespace

Stepper after_survey(const RunState& run, const Settings& settings,
                     std::function<Transition(Action)> step, std::function<State()> reset,
                     Stepper then) {
  auto survey = std::make_shared<Survey>(run, settings, std::move(step), std::move(reset));
  return [survey, then = std::move(then)](RunState& state, const StepRequest& request) mutable {
    if (survey) survey->advance(state, request);
    if (!state.survey) return;
    survey.reset();
    then(state, request);
  };
}

}  // namespace qtab
