// Pessimism in the face of uncertainty (Buckman, Gelada and Bellemare, 2021), with a floor on the
// counts as in safe policy improvement (Laroche, Trichelair and Tachet des Combes, 2019).

#include "qtab/offline/caution.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "offline/evidence.h"
#include "qtab/exact/objective.h"

namespace qtab::offline {
namespace {

constexpr double kFewTries = 5;

/// How plainly the logging policy prefers another action to this one, from 0 where their tries
/// differ by one deviation to 1 at three. Between actions that it takes equally often, following
/// luck does no worse than it did, and a charge would only bury rare prizes.
double disfavour(std::size_t tries, std::size_t most_tries) {
  const double deviations = double(most_tries - tries) / std::sqrt(double(most_tries + tries));
  return std::clamp((deviations - 1) / 2, 0.0, 1.0);
}

class Chooser {
 public:
  Chooser(const World& world, double caution, double gamma, bool holds_out, const StopFlag* stop)
      : world_(world), caution_(caution), objective_{gamma}, effort_{.stop = stop} {
    for_each_run<true>(world.log->steps, [&](Steps steps) {
      for (std::size_t i = 0; i < steps.size(); ++i) {
        if (!holds_out || !is_held_out(steps, i)) steps_.push_back(steps[i]);
      }
    });
  }

  /// How far a pair's value may be off depends on the values. So they are those of the logging
  /// policy at first, and then those of the first choice.
  std::vector<Action> choose() const {
    std::size_t done = 0;
    const Model logging = chain_of(world_, {world_, 0, {}}, 0, [&](Steps steps, auto& chosen) {
      for (; done < steps_.size() && steps_[done].state == steps[0].state; ++done) {
        chosen.push_back(steps_[done]);
      }
    });
    Valuation found = evaluate(logging, {}, objective_, effort_);
    for (int round = 0; round < 2; ++round) {
      found = solve(pessimistic_model(found.values), objective_, effort_);
    }
    return std::move(found.policy.actions);
  }

  /// Whether an action has been tried too seldom to stand beside one that was tried this often.
  bool is_thin(std::size_t tries, std::size_t most_tries) const {
    return static_cast<double>(tries) < kFewTries * caution_ && 4 * tries <= most_tries;
  }

 private:
  Model pessimistic_model(std::span<const double> values) const {
    const Targets targets(world_, objective_.discount(), values);
    const Noise noise = targets.noise<true>(steps_);
    // Never quite 0, so that where the log shows no reward, the most tried action wins.
    const double usual = std::max(noise.variance, 1e-200);
    const double unseen = 2 * caution_ * novelty(world_);
    ModelBuilder builder = builder_like(world_.model, world_.model.actions());
    std::vector<Steps> tried;
    std::vector<double> errors;
    std::vector<LoggedStep> charged;
    for_each_run<false>(steps_, [&](Steps of_state) {
      std::size_t most_tries = 0;
      tried.clear();
      errors.clear();
      for_each_run<true>(of_state, [&](Steps steps) {
        tried.push_back(steps);
        most_tries = std::max(most_tries, steps.size());
      });
      std::erase_if(tried, [&](Steps steps) { return is_thin(steps.size(), most_tries); });
      for (const Steps steps : tried) {
        const auto tries = static_cast<double>(steps.size());
        errors.push_back(std::sqrt(targets.variance(steps, usual) / tries) +
                         noise.freak_loss / tries);
      }
      // Only the doubt beyond the best-known action's is charged. Otherwise charges would add up
      // along an episode, and ending it early would look safest.
      const double least = *std::min_element(errors.begin(), errors.end());
      // Somewhat more errors than the luckiest of this many actions is ahead by.
      const double luck = caution_ * std::sqrt(3.0 * double(std::bit_width(tried.size() - 1)));
      for (std::size_t i = 0; i < tried.size(); ++i) {
        const State state = of_state[0].state;
        const double charge = luck * (errors[i] - least) * disfavour(tried[i].size(), most_tries);
        charged.assign(tried[i].begin(), tried[i].end());
        for (LoggedStep& step : charged) {
          const double lost =
              targets.is_lost(step) ? objective_.discount() * targets.of_states.low : 0;
          step.terminated |= targets.is_lost(step);
          step.reward = bounded(step.reward + lost - charge);
        }
        // An outcome that the log has yet to show is taken to be a bad one.
        const double surprise = unseen / (double(charged.size()) + unseen);
        const double bad = std::min(targets.of_steps.low, values[state]);
        add_pooled(builder, tried[i][0].action, charged, 1 - surprise);
        builder.add(state, tried[i][0].action, state, {surprise, bounded(bad - charge), true});
      }
    });
    return std::move(builder).build();
  }

  static double bounded(double reward) { return std::clamp(reward, -kMaxMagnitude, kMaxMagnitude); }

  const World& world_;
  double caution_;
  Objective objective_;
  Effort effort_;
  std::vector<LoggedStep> steps_;  // Those that may choose.
};

bool may_take(const Model& model, const FixedPolicy& policy, std::size_t pair) {
  for (std::size_t step = 0; step < policy.steps(model); ++step) {
    if (policy.actions.empty() ? policy.probabilities[step * model.pairs() + pair] > 0
                               : policy.actions[step * model.states() + pair / model.actions()] ==
                                     Action(pair % model.actions())) {
      return true;
    }
  }
  return policy.random();
}

/// The model less the actions that would lure a learner or a solver from the cautious policy.
Model trusted_model(const World& world, double caution, const CautionOptions& options) {
  const Model& model = world.model;
  const auto& [given_caution, given_gamma, kept, stop] = options;
  const double gamma = std::min(given_gamma.value_or(0.99), 0.9999);
  const bool holds_out = given_gamma && world.log->steps.size() >= kFewestToJudge;
  const Chooser chooser(world, caution, gamma, holds_out, stop);
  const Valuation chosen = evaluate(model, {chooser.choose()}, {gamma}, {.stop = stop});
  const std::vector<double> q = action_values(model, chosen);
  const std::vector<std::uint32_t> tries = pair_counts(*world.log, model);
  ModelBuilder builder = builder_like(model, model.actions());
  for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
    if (model.outcomes(pair).empty()) continue;
    const State state = pair / model.actions();
    const std::size_t own = model.pair(state, chosen.policy.actions[state]);
    const double rounding = 1e-9 * std::abs(q[own]);
    const bool lures = q[pair] > q[own] + (tries[pair] < tries[own] ? -rounding : rounding);
    const bool ties_on_less = q[pair] == q[own] && tries[pair] < tries[own];
    const bool any_objective = given_gamma != gamma;
    const bool doubted =
        lures || ties_on_less || (any_objective && chooser.is_thin(tries[pair], tries[own]));
    if (doubted && (kept == nullptr || !may_take(model, *kept, pair))) continue;
    for (const Outcome outcome : model.outcomes(pair)) {
      builder.add(state, Action(pair % model.actions()), outcome.next, model.effect(outcome));
    }
  }
  if (model.own_step_limit()) builder.set_step_limit(*model.own_step_limit());
  return std::move(builder).build();
}

}  // namespace
}  // namespace qtab::offline

namespace qtab {

World world_of_log(std::string name, ModelFrame frame, Log log, std::size_t* dead_ends) {
  EstimatedModel estimated = estimate_model(std::move(frame), log);
  if (dead_ends != nullptr) *dead_ends = estimated.dead_ends;
  World world{std::move(name), std::move(estimated.model)};
  world.logged_steps = log.steps.size();
  world.log = std::make_shared<Log>(std::move(log));
  return world;
}

CautionOptions for_objective(const Objective& objective, CautionOptions options) {
  if (objective.discounted()) options.gamma = objective.discount();
  return options;
}

std::shared_ptr<const World> cautious(std::shared_ptr<const World> world,
                                      const CautionOptions& options) {
  const std::optional<double> caution = options.caution;
  if (!world->log) {
    if (caution.value_or(0) == 0) return world;
    throw InputError(mention("caution") + " is for a world that is estimated from a log");
  }
  const double level = offline::caution_for(*world, caution);
  World trusted{world->name,
                level > 0 ? offline::trusted_model(*world, level, options) : world->model,
                world->options,
                world->grid,
                world->is_taxi,
                world->state_names,
                world->action_names,
                world->labelled,
                world->logged_steps,
                world->notes};
  if (caution) {
    // As an option, it is part of any command that repeats the work.
    std::erase_if(trusted.options, [](const auto& option) { return option.first == "caution"; });
    trusted.options.emplace_back("caution", fmt::format("{}", level));
  }
  return std::make_shared<World>(std::move(trusted));
}

}  // namespace qtab
