#pragma once

#include <functional>
#include <vector>

#include "qtab/algorithms/q_learning.h"
#include "qtab/backends/table.h"

namespace qtab {

inline constexpr Parameter kRewardScale{
    "reward_scale", 0.0, 0, kMaxMagnitude,
    "How large a reward psrl and ucbvi expect of an untried move. At 0, the world's greatest"};

/// What a model-based agent remembers: how often each move had each outcome, what it paid, and the
/// values that the agent acts on in this episode.
class CountedModel {
 public:
  struct Arrival {
    State next;
    bool terminated;
    double weight;  ///< A count, or in a `Guess` a probability.
  };
  struct Move {
    double tries = 0;
    double mean_reward = 0;
    double reward_squares = 0;  ///< The sum of the squared distances from that mean.
    std::vector<Arrival> arrivals;
  };
  /// What a move is taken to do while an episode is planned.
  struct Guess {
    double reward;
    std::vector<Arrival> arrivals;
  };
  struct Outlook {
    double gamma;
    std::uint64_t steps;  ///< How far to look ahead.
    double reward_scale;
    double ceiling = kMaxMagnitude;  ///< No value is taken to be higher.
  };

  CountedModel(std::size_t states, std::size_t actions);

  void forget_episode() { steps_left_ = 0; }
  void add_state();
  void save(NamedArrays& arrays) const;
  void load(NamedArrays& arrays);

  void count(const Step& step);
  bool needs_plan() const { return steps_left_ == 0; }
  /// Value iteration from zeros, in the world that `guess` makes of each move that the table
  /// allows.
  void plan(const Table& table, const Outlook& outlook,
            const std::function<void(const Move&, Guess&)>& guess);
  /// The plan's best among the actions that the table now allows.
  Choice choose(const Table& table, State state, std::uint64_t bits);

  /// The table's values, or zeros, moved on towards those of the world as it was counted. An
  /// untried move gets the lowest, so that the greedy policy rests on what was seen.
  std::vector<double> estimates(const Table& table, const Outlook& outlook, bool from_zeros) const;

 private:
  std::size_t actions_;
  std::vector<Move> moves_;
  std::vector<double> plan_;
  std::uint64_t steps_left_ = 0;  ///< Until the next plan.
  std::vector<double> row_;
};

/// Acts for an episode on the plan that `Planner::plan(learner, outlook)` makes. Its table is only
/// what it believes.
template <class Planner>
struct EpisodePlanning {
  using Rule = QLearning;
  using Memory = CountedModel;

  static CountedModel::Outlook outlook_of(const auto& learner) {
    const double scale = learner.hyper.parameters[0];
    return {learner.hyper.gamma, learner.hyper.max_steps, scale > 0 ? scale : 1};
  }

  static Choice act(auto& learner, State state, std::uint64_t bits) {
    if (learner.memory.needs_plan()) Planner::plan(learner, outlook_of(learner));
    return learner.memory.choose(learner.table(), state, bits);
  }

  static void learn(auto& learner, const auto& t) {
    learner.visit(t.state, t.action);
    const bool planned = !learner.memory.needs_plan();
    learner.memory.count(t);
    if (t.terminated || t.truncated || (planned && learner.memory.needs_plan())) {
      const bool first = learner.progress.totals.episodes == 0 && (t.terminated || t.truncated);
      learner.write(learner.memory.estimates(learner.table(), outlook_of(learner), first));
    }
  }
};

}  // namespace qtab
