// Off-policy evaluation in a model of the held-out steps, with the delta method's interval (Mannor,
// Simester, Sun and Tsitsiklis, 2007).

#include <algorithm>
#include <cmath>
#include <numeric>

#include "offline/evidence.h"
#include "qtab/exact/objective.h"
#include "qtab/offline/caution.h"

namespace qtab::offline {
namespace {

/// The discounted number of visits that an episode pays each state, to about two digits.
std::vector<double> occupancy(const Model& chain, double gamma, const StopFlag* stop) {
  const std::size_t most_sweeps = 20 + 100'000'000 / (chain.outcomes().size() + chain.states());
  std::vector<double> visits(chain.states());
  std::vector<double> arriving(chain.states());
  std::vector<double> passed(chain.states());
  for (const Start& start : chain.starts()) arriving[start.state] = start.probability;
  double left = 1;
  double kept = 0;
  for (std::size_t sweep = 0; sweep < most_sweeps && left > 1e-3; ++sweep) {
    if (is_set(stop)) throw Interrupted();
    for (State state = 0; state < chain.states(); ++state) {
      const double mass = passed[state] = std::exchange(arriving[state], 0);
      if (mass == 0) continue;
      visits[state] += mass;
      for (const Outcome outcome : chain.outcomes(state)) {
        const Effect& effect = chain.effect(outcome);
        if (!effect.terminated) arriving[outcome.next] += gamma * effect.probability * mass;
      }
    }
    const double now = std::accumulate(arriving.begin(), arriving.end(), 0.0);
    kept = std::min(now / left, 1 - 1e-9);
    left = now;
  }
  // What is left shrinks as it last did.
  for (State state = 0; left > 1e-3 && state < chain.states(); ++state) {
    visits[state] += passed[state] * kept / (1 - kept);
  }
  return visits;
}

/// A policy's steps from one state, and those of them that may judge it.
struct Testimony {
  Steps steps;
  std::size_t judges = 0;
};

/// Of a policy or, if that is empty, of the one behind the log.
class Appraiser {
 public:
  Appraiser(const World& world, std::span<const Action> policy, double gamma, const StopFlag* stop)
      : world_(world),
        steps_(world.log->steps),
        policy_(policy),
        gamma_(gamma),
        stop_(stop),
        testimony_(world.model.states()) {
    for (const LoggedStep& step : steps_) {
      lowest_ = std::min(lowest_, step.reward);
      highest_ = std::max(highest_, step.reward);
    }
  }

  Estimate estimate() {
    // All of the policy's steps show best how values vary. A lost step is worth what most are.
    const Targets blank(world_, gamma_, {});
    Valuation rough = evaluate(chain(blank, 0, false), {}, {gamma_}, {.stop = stop_});
    if (!std::isfinite(rough.value)) return {};
    // At γ = 1, states that the policy never comes to may have no value.
    for (double& value : rough.values) value = std::isfinite(value) ? value : rough.value;
    const Targets targets(world_, gamma_, rough.values);
    const Model judging = chain(blank, gamma_ * targets.of_states.middle, !policy_.empty());
    const double mean = evaluate(judging, {}, {gamma_}, {.stop = stop_}).value;
    const double margin = std::isfinite(mean)
                              ? margin_of(targets, rough, occupancy(judging, gamma_, stop_))
                              : kUnknown;
    // No policy earns beyond the log's own rewards, paid for ever.
    const double least = lowest_ >= 0 ? 0 : lowest_ / (1 - gamma_);
    const double most = highest_ <= 0 ? 0 : highest_ / (1 - gamma_);
    const Estimate interval{mean, std::max(mean - margin, least), std::min(mean + margin, most)};
    const bool says_nothing = interval.low == least && interval.high == most;
    return margin > 0 && !says_nothing ? interval : Estimate();
  }

 private:
  void select(Steps of_state, bool held_out, std::vector<LoggedStep>& chosen) {
    Testimony& found = testimony_[of_state[0].state] = {of_state};
    for_each_run<true>(policy_.empty() ? Steps() : of_state, [&](Steps of_pair) {
      if (of_pair[0].action == policy_[of_pair[0].state]) found.steps = of_pair;
    });
    for (std::size_t i = 0; i < found.steps.size(); ++i) {
      if (!held_out || is_held_out(found.steps, i)) chosen.push_back(found.steps[i]);
    }
    found.judges = chosen.size();
    if (chosen.empty()) chosen.assign(found.steps.begin(), found.steps.end());
  }

  Model chain(const Targets& blank, double lost_value, bool held_out) {
    return chain_of(world_, blank, lost_value,
                    [&](Steps steps, auto& chosen) { select(steps, held_out, chosen); });
  }

  /// Half the interval's width; unknown if the policy often goes where no step can judge it.
  double margin_of(const Targets& targets, const Valuation& rough,
                   const std::vector<double>& visits) const {
    constexpr double kMostUnjudged = 0.2;
    constexpr double kErrors = 2.2;  // Over 1.96, since a value is not linear in the steps.
    const Noise noise =
        policy_.empty() ? targets.noise<false>(steps_) : targets.noise<true>(steps_);
    const double freak = std::max(noise.freak_loss, noise.freak_gain);
    // About how far from the others an outcome may be that the log has yet to show.
    const double range =
        std::max(targets.of_steps.high - targets.of_steps.low, std::max(highest_, -lowest_) / 4);
    const double surprise = novelty(world_) / 4 * range * range;
    double variance = 0;
    double doubt = 0;  // Errors that may all lean one way.
    double unjudged = 0;
    for (State state = 0; state < visits.size(); ++state) {
      const auto& [steps, judges] = testimony_[state];
      if (visits[state] == 0) continue;
      const auto tries = static_cast<double>(steps.size());
      const double spread = targets.variance(steps, noise.variance) + surprise / tries;
      const double count = std::max(static_cast<double>(judges), 1.0);
      variance += visits[state] * visits[state] * (spread + freak * freak / count) / count;
      for (const LoggedStep& step : steps)
        doubt += targets.is_lost(step) ? visits[state] * range / tries : 0;
      if (judges > 0) continue;
      unjudged += visits[state];
      doubt += visits[state] * std::sqrt(spread) / 4;
    }
    if (unjudged > kMostUnjudged * std::accumulate(visits.begin(), visits.end(), 0.0))
      return kUnknown;
    const auto episodes = static_cast<double>(world_.log->starts_seen);
    for (const Start& start : episodes > 0 ? world_.model.starts() : std::span<const Start>()) {
      const double difference = rough.values[start.state] - rough.value;
      variance += start.probability * difference * difference / episodes;
    }
    return kErrors * std::sqrt(variance) + doubt;
  }

  const World& world_;
  Steps steps_;
  std::span<const Action> policy_;
  double gamma_;
  const StopFlag* stop_;
  double lowest_ = kMaxMagnitude;
  double highest_ = -kMaxMagnitude;
  std::vector<Testimony> testimony_;
};

}  // namespace
}  // namespace qtab::offline

namespace qtab {

Appraisal appraise(const World& world, std::span<const Action> policy, double gamma,
                   std::optional<double> caution, const StopFlag* stop) {
  if (!world.log || policy.size() != world.model.states()) {
    throw InputError("only a policy for a world with a log can be appraised");
  }
  Appraisal appraisal{{}, {}, offline::caution_for(world, caution)};
  if (world.log->steps.size() < offline::kFewestToJudge) return appraisal;
  if (appraisal.caution > 0)
    appraisal.estimate = offline::Appraiser(world, policy, gamma, stop).estimate();
  appraisal.logged = offline::Appraiser(world, {}, gamma, stop).estimate();
  return appraisal;
}

}  // namespace qtab
