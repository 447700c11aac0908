#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace qtab {

using State = std::uint32_t;
using Action = std::int32_t;

/// A policy's entry for a state that allows no action.
inline constexpr Action kNoAction = -1;
/// A Q-table's entry for an action that is not allowed. No maximum ever picks it.
inline constexpr double kForbidden = -std::numeric_limits<double>::infinity();

inline constexpr std::size_t kMaxStates = std::size_t{1} << 25;
inline constexpr std::size_t kMaxActions = std::size_t{1} << 16;
inline constexpr std::size_t kMaxPairs = std::size_t{1} << 28;
inline constexpr std::size_t kMaxOutcomes = std::size_t{1} << 29;
/// The largest size of a reward or a first value; sums of these cannot overflow.
inline constexpr double kMaxMagnitude = 1e100;
/// The largest budget or step limit; a double counts this far exactly.
inline constexpr std::uint64_t kMaxCount = 1'000'000'000'000'000;

/// Throws `InputError` unless a table of this size is within the limits above.
void check_size(std::size_t states, std::size_t actions);

/// All of an outcome but its successor. Outcomes share these, which keeps large grids small.
struct Effect {
  double probability = 1;
  double reward = 0;
  bool terminated = false;
  bool goal = false;  ///< The episode ends here in success. Implies `terminated`.
  double noise = 0;   ///< The standard deviation of Gaussian noise on the reward.

  bool operator==(const Effect&) const = default;
};

struct Outcome {
  State next;
  std::uint32_t effect;  ///< An index into `Model::effects()`.
};

struct Start {
  State state;
  double probability;
};

/// The largest mean rewards on steps that continue and that end an episode; -inf if there is none.
struct RewardBounds {
  double continuing = kForbidden;
  double ending = kForbidden;
};

/// A sparse finite Markov decision process: the form that every world compiles to.
class Model {
 public:
  std::size_t states() const { return states_; }
  std::size_t actions() const { return actions_; }
  std::size_t pairs() const { return states_ * actions_; }
  std::size_t pair(State state, Action action) const { return state * actions_ + action; }

  /// In the order given, repeats included. Empty where the action is not allowed.
  std::span<const Outcome> outcomes(std::size_t pair) const {
    return {outcomes_.data() + offsets_[pair], outcomes_.data() + offsets_[pair + 1]};
  }
  std::span<const Outcome> outcomes(State state, Action action) const {
    return outcomes(pair(state, action));
  }
  bool allowed(State state, Action action) const { return !outcomes(state, action).empty(); }
  const Effect& effect(Outcome outcome) const { return effects_[outcome.effect]; }

  /// Every outcome, pair after pair. Those of pair `p` start at `offsets()[p]`.
  std::span<const Outcome> outcomes() const { return outcomes_; }
  std::span<const std::uint32_t> offsets() const { return offsets_; }
  std::span<const Effect> effects() const { return effects_; }

  /// In order of state, each with a probability above 0.
  std::span<const Start> starts() const { return starts_; }
  /// The world's own step limit, if it has one.
  std::optional<std::uint64_t> own_step_limit() const { return own_step_limit_; }
  /// Whether success is defined. It is even where no goal can be reached.
  bool names_goals() const { return names_goals_; }
  RewardBounds reward_bounds() const { return reward_bounds_; }
  /// The most outcomes that any pair has: 1 in a deterministic world.
  std::size_t branching() const { return branching_; }
  bool noisy() const { return noisy_; }

 private:
  friend class ModelBuilder;
  Model() = default;

  std::size_t states_ = 0;
  std::size_t actions_ = 0;
  std::vector<std::uint32_t> offsets_;
  std::vector<Outcome> outcomes_;
  std::vector<Effect> effects_;
  std::vector<Start> starts_;
  std::optional<std::uint64_t> own_step_limit_;
  bool names_goals_ = false;
  RewardBounds reward_bounds_;
  std::size_t branching_ = 0;
  bool noisy_ = false;
};

/// The step limit of a world that has none: generous, and growing with its size.
std::uint64_t default_step_limit(std::size_t states);

/// The world's own step limit, else the default for its size.
std::uint64_t step_limit(const Model& model);

/// Whether an episode can be in each state and about to act, under some policy.
std::vector<bool> reachable_states(const Model& model);

/// Of the part of a world that an episode can come to.
struct Reach {
  std::size_t pairs = 0;
  std::uint64_t depth = 0;  ///< The most steps that it takes, with luck, to act in any state.
  RewardBounds rewards = {};
  double lowest_reward = kMaxMagnitude;
  double least_prize = kMaxMagnitude;  ///< The smallest reward above 0 that ends an episode.
  bool risky = false;  ///< Whether a move that may go on may also end the episode with no prize.
};
Reach reach_of(const Model& model);

/// Whether every move has the same outcomes in both, and episodes the same starts.
bool same_dynamics(const Model& a, const Model& b);

/// Each state's lowest-numbered best allowed action, or `kNoAction`. Rows are `stride` apart.
void greedy_policy(const double* values, std::size_t actions, std::size_t stride,
                   std::span<Action> policy);
std::vector<Action> greedy_policy(std::span<const double> values, std::size_t actions);

}  // namespace qtab
