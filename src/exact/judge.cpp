#include "qtab/exact/judge.h"

#include "exact/backup.h"
#include "exact/chain_solver.h"
#include "exact/episode.h"
#include "exact/newton.h"
#include "exact/walker.h"

namespace qtab {

std::vector<double> exact::policy_values(const Model& model, const AnyPolicy& policy, double gamma,
                                         Meter& meter) {
  std::vector<double> values;
  if (gamma < 1) values = newton_values(model, &policy, gamma, meter).values;
  if (!values.empty()) return values;
  Chain chain(model);
  chain.follow_everywhere(policy, meter);
  ChainSolver solver(chain);
  solver.prepare(meter);
  if (gamma < 1) {
    solver.discounted(gamma, values);
    return values;
  }
  LongRun run;
  solver.undiscounted(chain.reward, run);
  solver.mark_oscillation(run);
  for (State state = 0; state < model.states(); ++state) {
    values.push_back(total_reward(run.gain[state], run.bias[state]));
  }
  return values;
}

struct Judge::Workspace {
  explicit Workspace(const Model& judged) : model(judged) {}

  /// With no `gamma`, the value is left out.
  Score score(const exact::AnyPolicy& policy, std::optional<double> gamma, std::uint64_t max_steps,
              const Effort& effort) {
    has_chain = false;
    Score score;
    const bool walks = model.branching() == 1 && !policy.actions.empty();
    if (walks) {
      score = exact::or_unknown(model, effort, score, [&](exact::Meter& meter) {
        return walker.score(policy.actions, gamma.value_or(0), max_steps, meter);
      });
    } else if (max_steps > 0) {
      score = exact::or_unknown(model, effort, score, [&](exact::Meter& meter) {
        follow(policy, meter);
        return within_limit(max_steps, meter);
      });
    }
    if (gamma && std::isnan(score.value)) {
      score.value = exact::or_unknown(model, effort, kUnknown, [&](exact::Meter& meter) {
        follow(policy, meter);
        return value(*gamma, meter);
      });
    }
    score.success = model.names_goals() ? std::min(score.success, 1.0) : kUnknown;
    return score;
  }

  // The first figure builds the chain, and each pays for it, so that neither depends on the other.
  void follow(const exact::AnyPolicy& policy, exact::Meter& meter) {
    if (!has_chain) chain.follow_from_starts(policy, meter);
    has_chain = true;
    meter.spend(static_cast<double>(chain.next.size()));
  }

  double value(double gamma, exact::Meter& meter) {
    solver.prepare(meter);
    if (gamma < 1) {
      solver.discounted(gamma, run.bias);
      return exact::from_starts(model, [&](std::size_t node, State) { return run.bias[node]; });
    }
    solver.undiscounted(chain.reward, run);
    const auto from_starts = [&] {
      return run.start_value(model, [](std::size_t node, State) { return node; });
    };
    const double on_average = from_starts();
    solver.mark_oscillation(run);
    return !std::isnan(from_starts()) || total_settles(on_average, meter) ? on_average : kUnknown;
  }

  /// Where the totals from some states swing for ever, the swings may cancel from the start. A
  /// chain of n nodes whose expected total stays put for n steps stays put for ever.
  bool total_settles(double limit, exact::Meter& meter) {
    using exact::Episode;
    constexpr std::uint64_t kLongAfter = 1'000'000'000;
    episode.prepare(meter);
    const auto late = horizon.run(episode, kLongAfter, meter);
    std::vector<double> before(late.begin(), late.end());
    std::vector<double> after(before.size());
    for (exact::Node step = 0; step <= chain.size(); ++step, before.swap(after)) {
      exact::Balance swing;
      swing.add(-limit);
      for (std::size_t i = 0; i < model.starts().size(); ++i) {
        swing.add(model.starts()[i].probability * before[Episode::kFigures * i + Episode::kReturn]);
      }
      if (std::abs(swing.net()) > 1e-9 * episode.cancelling) return false;
      meter.spend(episode.step_work);
      episode.step(before.data(), after.data());
    }
    return true;
  }

  Score within_limit(std::uint64_t max_steps, exact::Meter& meter) {
    using exact::Episode;
    episode.prepare(meter);
    const auto values = horizon.run(episode, max_steps, meter);
    const auto mean = [&](std::size_t figure) {
      return exact::from_starts(model, [&](std::size_t node, State) {
        return values[Episode::kFigures * node + figure];
      });
    };
    return {kUnknown, mean(Episode::kReturn), mean(Episode::kSuccess)};
  }

  const Model& model;
  exact::Walker walker{model};
  exact::Chain chain{model};
  bool has_chain = false;
  exact::ChainSolver solver{chain};
  exact::LongRun run;
  exact::Episode episode{chain};
  exact::Horizon horizon;
};

Judge::Judge(const Model& model) : workspace_(std::make_unique<Workspace>(model)) {}
Judge::Judge(Judge&&) noexcept = default;
Judge::~Judge() = default;

Score Judge::score(std::span<const Action> policy, double gamma, std::uint64_t max_steps,
                   const Effort& effort) {
  if (policy.size() != workspace_->model.states()) {
    throw InputError("a policy needs one action for each state");
  }
  return workspace_->score({.actions = policy}, gamma, max_steps, effort);
}

Score Judge::score(StochasticPolicy policy, double gamma, std::uint64_t max_steps,
                   const Effort& effort) {
  if (policy.probabilities.size() != workspace_->model.pairs()) {
    throw InputError("a stochastic policy needs one probability for each state and action");
  }
  return workspace_->score({.probabilities = policy.probabilities}, gamma, max_steps, effort);
}

double Judge::value(std::span<const Action> policy, double gamma, const Effort& effort) {
  return score(policy, gamma, 0, effort).value;
}

Score Judge::within_limit(std::span<const Action> policy, std::uint64_t max_steps,
                          const Effort& effort) {
  Score score = workspace_->score({.actions = policy}, std::nullopt, max_steps, effort);
  score.value = kUnknown;
  return score;
}

Score Judge::score(const FixedPolicy& policy, std::optional<double> gamma, std::uint64_t max_steps,
                   const Effort& effort) {
  const Model& model = workspace_->model;
  if (!policy.random() && policy.steps(model) != 1) {
    throw InputError("a policy needs one action for each state, or one probability for each pair");
  }
  return workspace_->score({policy.actions, policy.probabilities}, gamma, max_steps, effort);
}

Score Judge::score_random(double gamma, std::uint64_t max_steps, const Effort& effort) {
  return workspace_->score({}, gamma, max_steps, effort);
}

}  // namespace qtab
