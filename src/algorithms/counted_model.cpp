#include "qtab/algorithms/detail/counted_model.h"

#include <algorithm>
#include <utility>

namespace qtab {
namespace {

/// Values that move by less than this share of the reward scale are taken to have settled.
constexpr double kSettled = 1e-4;

struct SavedArrival {
  State state;
  Action action;
  State next;
  bool terminated;
  double count;
  double mean_reward;  ///< This and the next are the whole move's.
  double reward_squares;

  static void fields(auto visit, auto& self) {
    visit("state", self.state);
    visit("action", self.action);
    visit("next_state", self.next);
    visit("terminated", self.terminated);
    visit("count", self.count);
    visit("mean_reward", self.mean_reward);
    visit("reward_squares", self.reward_squares);
  }
};

template <class Number>
struct SavedNumber {
  Number value;

  static void fields(auto visit, auto& self) { visit("value", self.value); }
};

double worth_of(std::span<const CountedModel::Arrival> arrivals,
                const std::vector<double>& values) {
  double sum = 0;
  for (const auto& [next, terminated, weight] : arrivals)
    sum += terminated ? 0 : weight * values[next];
  return sum;
}

}  // namespace

CountedModel::CountedModel(std::size_t states, std::size_t actions)
    : actions_(actions), moves_(states * actions), plan_(moves_.size()), row_(actions) {}

void CountedModel::add_state() {
  moves_.resize(moves_.size() + actions_);
  plan_.resize(moves_.size());
}

void CountedModel::count(const Step& step) {
  Move& move = moves_[step.state * actions_ + step.action];
  const double surprise = step.reward - move.mean_reward;
  move.mean_reward += surprise / ++move.tries;
  move.reward_squares += surprise * (step.reward - move.mean_reward);
  const auto seen = std::find_if(move.arrivals.begin(), move.arrivals.end(), [&](auto& arrival) {
    return arrival.terminated == step.terminated && (step.terminated || arrival.next == step.next);
  });
  if (seen != move.arrivals.end()) {
    ++seen->weight;
  } else {
    move.arrivals.push_back({step.next, step.terminated, 1});
  }
  steps_left_ = step.terminated || step.truncated || steps_left_ == 0 ? 0 : steps_left_ - 1;
}

void CountedModel::plan(const Table& table, const Outlook& outlook,
                        const std::function<void(const Move&, Guess&)>& guess) {
  std::vector<double> rewards(moves_.size(), kForbidden);
  std::vector<Arrival> arrivals;
  std::vector<std::size_t> ends = {0};
  Guess guessed{};
  for (std::size_t pair = 0; pair < moves_.size(); ++pair) {
    if (table.values()[pair] != kForbidden) {
      guess(moves_[pair], guessed);
      rewards[pair] = guessed.reward;
      arrivals.insert(arrivals.end(), guessed.arrivals.begin(), guessed.arrivals.end());
    }
    ends.push_back(arrivals.size());
  }
  std::vector<double> values(table.states());
  std::vector<double> further(values.size());
  for (std::uint64_t step = 0; step < outlook.steps; ++step, values.swap(further)) {
    double change = 0;
    for (std::size_t state = 0, pair = 0; state < values.size(); ++state) {
      double best = kLowestAllowed;
      for (std::size_t a = 0; a < actions_; ++a, ++pair) {
        const double future =
            worth_of({arrivals.data() + ends[pair], ends[pair + 1] - ends[pair]}, values);
        const double value = smaller(rewards[pair] + outlook.gamma * future, outlook.ceiling);
        best = larger(best, plan_[pair] = larger(value, kLowestAllowed));
      }
      further[state] = best == kLowestAllowed ? 0 : best;
      change = larger(change, std::abs(further[state] - values[state]));
    }
    if (change <= kSettled * outlook.reward_scale) break;
  }
  steps_left_ = outlook.steps;
}

Choice CountedModel::choose(const Table& table, State state, std::uint64_t bits) {
  for (std::size_t a = 0; a < actions_; ++a) {
    row_[a] = table.row(state)[a] == kForbidden ? kForbidden : plan_[state * actions_ + a];
  }
  const Pick<double> pick = EpsilonGreedy<>{0}.sample(row_, bits);
  const auto action = static_cast<Action>(pick.action);
  const Table::BestActions& best = table.best(state);
  return {action, table.value(state, action) < best.value ? Reason::kExplored
                  : best.ties == 1                        ? Reason::kBest
                                                          : Reason::kTie};
}

std::vector<double> CountedModel::estimates(const Table& table, const Outlook& outlook,
                                            bool from_zeros) const {
  std::vector<double> q = table.values();
  std::vector<double> values(table.states());
  for (State state = 0; !from_zeros && state < values.size(); ++state)
    values[state] = table.best(state).value;
  // Each episode goes on from where the last left off, so a few sweeps are enough.
  const std::uint64_t sweeps = std::clamp<std::uint64_t>(outlook.steps / 4, 2, 50);
  double lowest = 0;
  for (std::uint64_t sweep = 0; sweep < sweeps; ++sweep) {
    double change = 0;
    lowest = kMaxMagnitude;
    std::vector<State> unknown;
    for (std::size_t state = values.size(); state-- > 0;) {
      double best = kForbidden;
      for (std::size_t pair = state * actions_; pair < (state + 1) * actions_; ++pair) {
        const Move& move = moves_[pair];
        if (move.tries == 0 || q[pair] == kForbidden) continue;
        const double future = worth_of(move.arrivals, values) / move.tries;
        q[pair] =
            std::clamp(move.mean_reward + outlook.gamma * future, -kMaxMagnitude, kMaxMagnitude);
        best = larger(best, q[pair]);
        lowest = smaller(lowest, q[pair]);
      }
      if (best == kForbidden) {
        unknown.push_back(state);
        continue;
      }
      change = larger(change, std::abs(best - std::exchange(values[state], best)));
    }
    for (const State state : unknown) values[state] = lowest;
    if (sweep > 0 && change <= kSettled * outlook.reward_scale) break;
  }
  for (std::size_t pair = 0; pair < q.size(); ++pair) {
    if (moves_[pair].tries == 0 && q[pair] != kForbidden) q[pair] = lowest;
  }
  return q;
}

void CountedModel::save(NamedArrays& arrays) const {
  std::vector<SavedArrival> arrivals;
  std::vector<SavedNumber<double>> plan;
  for (std::size_t pair = 0; pair < moves_.size(); ++pair) {
    const Move& move = moves_[pair];
    for (const auto& [next, terminated, count] : move.arrivals) {
      arrivals.push_back({State(pair / actions_), Action(pair % actions_), next, terminated, count,
                          move.mean_reward, move.reward_squares});
    }
    plan.push_back({plan_[pair]});
  }
  arrays.put<SavedArrival>("arrivals", arrivals);
  arrays.put<SavedNumber<double>>("plan", plan);
  arrays.put<SavedNumber<std::uint64_t>>("steps_left",
                                         std::array{SavedNumber<std::uint64_t>{steps_left_}});
}

void CountedModel::load(NamedArrays& arrays) {
  for (const SavedArrival& saved : arrays.take<SavedArrival>("arrivals")) {
    if (!(saved.count >= 1 && saved.count <= kMaxCount && saved.reward_squares >= 0 &&
          saved.reward_squares <= 1e250 && std::abs(saved.mean_reward) <= 2 * kMaxMagnitude)) {
      refuse_damaged("arrivals");
    }
    Move& move = moves_[saved.state * actions_ + saved.action];
    move.tries += saved.count;
    move.mean_reward = saved.mean_reward;
    move.reward_squares = saved.reward_squares;
    move.arrivals.push_back({saved.next, saved.terminated, saved.count});
  }
  const auto plan = arrays.take<SavedNumber<double>>("plan");
  const auto steps_left = arrays.take<SavedNumber<std::uint64_t>>("steps_left");
  if (plan.size() != plan_.size() || steps_left.size() != 1) refuse_damaged("plan");
  std::transform(plan.begin(), plan.end(), plan_.begin(), [](auto saved) { return saved.value; });
  steps_left_ = steps_left[0].value;
}

}  // namespace qtab
