#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "diagnose/advice.h"
#include "qtab/exact/paths.h"

namespace qtab {
namespace {

std::optional<Warning> missing_figure(const ExactAnswer& answer, double gamma) {
  const double value = answer.optimal.value;
  if (std::isinf(value)) {
    return advise("value-unbounded",
                  value > 0 ? "At gamma 1 a policy can collect reward for ever, so the optimal "
                              "value is unbounded."
                            : "At gamma 1 no policy is sure to stop paying, so the optimal value "
                              "is unbounded below.",
                  {{"gamma", "0.99"}});
  }
  if (std::isnan(value) && gamma == 1 && !answer.solution.q.empty()) {
    return advise("value-unbounded", "At gamma 1 the best return swings for ever with no limit.",
                  {{"gamma", "0.99"}});
  }
  if (std::isnan(value) || std::isnan(answer.optimal.episode_return)) return not_judged();
  return {};
}

std::optional<Warning> out_of_reach(const Model& model, std::uint64_t fewest,
                                    std::uint64_t max_steps, double best, const Effort& effort) {
  if (fewest > max_steps) {
    return advise(
        "step-limit-too-short",
        fmt::format("The nearest goal is {} steps away, but an episode is cut off after {}.",
                    fewest, max_steps),
        {{"max_steps", std::to_string(std::max(10 * fewest, step_limit(model)))}});
  }
  if (!(best < 0.5)) return {};
  const std::uint64_t longer = std::max(step_limit(model), 50 * fewest);
  const double given_time = longer > max_steps ? best_success(model, longer, effort) : best;
  if (given_time >= kRareSuccess && given_time > 2 * best) {
    return advise("step-limit-too-short",
                  fmt::format("Within {} steps the best policy reaches a goal {} of the time; "
                              "within {} it would be {}.",
                              max_steps, percent(best), longer, percent(given_time)),
                  {{"max_steps", std::to_string(longer)}});
  }
  if (best >= kRareSuccess) return {};
  return Warning{"goal-unlikely",
                 fmt::format("Even the best policy reaches a goal only {} of the time, so no "
                             "setting helps. Make the world safer, or its moves surer (on a lake, "
                             "-o is_slippery=false).",
                             percent(best))};
}

/// Whether the discount or the rewards make the goal not worth reaching.
std::optional<Warning> not_worth_it(const Model& model, const ExactAnswer& answer, double gamma,
                                    std::uint64_t max_steps, std::uint64_t fewest, double best,
                                    const Effort& effort) {
  Judge judge(model);
  const auto success_at = [&](double discount) {
    const bool known = discount == gamma && !answer.solution.policy.empty();
    const auto policy = (known ? answer.solution : solve_exactly(model, discount, effort)).policy;
    return policy.empty() ? kUnknown : judge.score(policy, discount, max_steps, effort).success;
  };
  const double optimal_success = success_at(gamma);
  if (!(optimal_success < best / 10)) return {};
  const std::string evidence = fmt::format(
      "At gamma {} the optimal policy itself gives up on the goal: it succeeds {} of the time, "
      "where {} is possible.",
      gamma, percent(optimal_success), percent(best));
  const double patient = patient_gamma(gamma, fewest);
  if (patient > gamma && success_at(patient) >= best / 10) {
    return advise("gamma-too-low", evidence, {{"gamma", to_text(patient)}});
  }
  return Warning{"goal-not-worth-it",
                 evidence +
                     " A higher gamma does not help: the world's rewards pay more for "
                     "something else."};
}

std::string loop_places(const World& world, const std::vector<State>& loop) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(loop.size(), kMostNamed); ++i) {
    names.push_back(printable(world.state_name(loop[i])));
  }
  if (loop.size() == 1) return "stays for ever in state " + names[0];
  const std::string rest =
      loop.size() > kMostNamed ? fmt::format(" and {} more", loop.size() - kMostNamed) : "";
  return fmt::format("loops for ever among states {}{}", fmt::join(names, ", "), rest);
}

}  // namespace

std::vector<Warning> diagnose_world(const World& world, const ExactAnswer& answer, double gamma,
                                    std::uint64_t max_steps, double success, const Effort& effort) {
  const Model& model = world.model;
  std::vector<Warning> warnings;
  if (auto missing = missing_figure(answer, gamma)) warnings.push_back(std::move(*missing));
  if (!model.names_goals() || success >= 0.5) return warnings;
  const auto fewest = fewest_steps_to_goal(model);
  if (!fewest) {
    warnings.push_back({"goal-unreachable",
                        "No goal can be reached from the start, whatever the agent does. Look for "
                        "holes or walls that cut it off."});
    return warnings;
  }
  const double best = best_success(model, max_steps, effort);
  auto cause = out_of_reach(model, *fewest, max_steps, best, effort);
  if (!cause && !(success >= best / 10)) {
    cause = not_worth_it(model, answer, gamma, max_steps, *fewest, best, effort);
  }
  if (cause) warnings.push_back(std::move(*cause));
  return warnings;
}

std::vector<Warning> diagnose_solution(const World& world, const ExactAnswer& answer, double gamma,
                                       std::uint64_t max_steps, const Effort& effort) {
  // Nobody asked for these figures, so they get a small share of the effort.
  const Effort aside{effort.work / 20, effort.stop};
  const double success =
      world.model.names_goals()
          ? Judge(world.model).score(answer.solution.policy, gamma, max_steps, aside).success
          : kUnknown;
  return diagnose_world(world, answer, gamma, max_steps, success, aside);
}

std::vector<Warning> diagnose_policy(const World& world, const Evaluation& evaluation, double gamma,
                                     std::uint64_t max_steps, const Effort& effort) {
  const Model& model = world.model;
  auto warnings =
      diagnose_world(world, evaluation, gamma, max_steps, evaluation.score.success, effort);
  const bool unjudged =
      std::isnan(evaluation.score.value) || std::isnan(evaluation.score.episode_return);
  if (unjudged && model.outcomes().size() > kAlwaysJudgedOutcomes && !has(warnings, "not-judged")) {
    warnings.push_back(not_judged());
  }
  if (evaluation.policy.empty() || has(warnings, "goal-unreachable")) return warnings;
  // In a world that never ends, or where the best policy never ends it, a loop is no fault.
  const bool fails = model.names_goals() && evaluation.score.success < kRareSuccess;
  if (!fails && !(evaluation.gap > kGoodGap)) return warnings;
  const auto loop = find_loop(model, evaluation.policy);
  const auto& optimal = evaluation.solution.policy;
  if (loop.empty() || (!fails && (optimal.empty() || !find_loop(model, optimal).empty()))) {
    return warnings;
  }
  if (evaluation.gap <= kGoodGap && gamma < 1 && warnings.empty()) {
    warnings.push_back(advise(
        "gamma-too-low",
        fmt::format(
            "At gamma {} the goal is so far off that never reaching it leaves a gap of only {}.",
            gamma, percent(evaluation.gap)),
        {{"gamma", to_text(patient_gamma(gamma, fewest_steps_to_goal(model).value_or(1)))}}));
  }
  warnings.push_back(
      {"policy-loops", fmt::format("{} greedy policy {}, and the episode never ends.",
                                   evaluation.score.success > 0 ? "In some episodes the" : "The",
                                   loop_places(world, loop))});
  return warnings;
}

Assessment assess_table(const World& world, std::span<const double> q, double gamma,
                        std::uint64_t max_steps, const Effort& effort) {
  Assessment assessment{evaluate(world.model, q, gamma, max_steps, effort), {}};
  assessment.warnings = diagnose_policy(world, assessment, gamma, max_steps, effort);
  return assessment;
}

}  // namespace qtab
