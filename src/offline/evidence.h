#pragma once

// What choosing a policy from a log and judging it have in common.

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "qtab/worlds/world.h"

namespace qtab::offline {

using Steps = std::span<const LoggedStep>;

/// A shorter log is not split, and gets no intervals.
inline constexpr std::size_t kFewestToJudge = 100;

double caution_for(const World& world, std::optional<double> given);

/// Whether this one of a pair's steps is kept for judging: one of every four, and never a lone one.
/// Given its pair, each step is a draw of its own, so episodes need not stay together.
bool is_held_out(Steps of_pair, std::size_t index);

/// How steps differ from the others of their state, or of their pair.
struct Noise {
  double variance = 0;
  /// The largest differences in reward, beyond what that variance explains. Such a thing may also
  /// befall a pair that has not yet shown it.
  double freak_loss = 0;
  double freak_gain = 0;
};

/// What each step earned with all that followed, r + γ V(s′), under some values.
class Targets {
 public:
  /// `values` are by state; if empty, all are 0.
  Targets(const World& world, double gamma, std::span<const double> values);

  /// Whether it goes on into a state that the log never acts in, and so knows nothing of.
  bool is_lost(const LoggedStep& step) const { return !step.terminated && !acted_in_[step.next]; }
  double of(const LoggedStep& step) const;

  /// The variance of these steps' targets. Where they are few, it leans on that of the others.
  double variance(Steps steps, double usual) const;
  template <bool kByAction>
  Noise noise(Steps steps) const;

  /// Values that only a twentieth of the log's steps fall below, or rise above.
  struct Spread {
    double low = 0;
    double middle = 0;
    double high = 0;
  };
  Spread of_states;
  Spread of_steps;

 private:
  double squares(Steps steps) const;

  double gamma_;
  std::span<const double> values_;
  std::vector<bool> acted_in_;
};

/// How readily a pair shows an outcome that it has not shown before: after n steps, with the chance
/// c / (n + c). It is near 0 in a deterministic world, and at most 1.
double novelty(const World& world);

/// The chain whose steps from each state are those that `select(its steps, chosen)` leaves in
/// `chosen`, as a model with one action. A lost step ends it, and earns `lost_value` more.
Model chain_of(const World& world, const Targets& targets, double lost_value,
               const std::function<void(Steps, std::vector<LoggedStep>&)>& select);

/// A builder for a model of the same states and starts.
ModelBuilder builder_like(const Model& model, std::size_t actions);

}  // namespace qtab::offline
