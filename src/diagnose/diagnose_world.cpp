#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "diagnose/advice.h"
#include "qtab/exact/paths.h"
#include "worlds/text.h"

namespace qtab {
namespace {

std::optional<Warning> missing_figure(const ExactAnswer& answer, double gamma) {
  const double value = answer.optimal.value;
  if (std::isinf(value)) {
    Warning warning =
        advise("value-unbounded",
               value > 0 ? "At gamma 1 a policy can collect reward for ever, so the optimal "
                           "value is unbounded."
                         : "At gamma 1 no policy is sure to stop paying, so the optimal value "
                           "is unbounded below.",
               {{"gamma", "0.99"}});
    Message words(warning.message);
    words.mentions = warning.mentions;
    return Warning{warning.code,
                   words + " Or solve with " + mention("average", "true") +
                       " for the best reward a step, or with " + mention("horizon") +
                       " for a deadline.",
                   warning.advice};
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
  return Warning{
      "goal-unlikely",
      fmt::format("Even the best policy reaches a goal only {} of the time, and no "
                  "setting can raise that. Make the world safer, or its moves surer (on a lake, "
                  "-o is_slippery=false).",
                  percent(best))};
}

/// The optimal policy knows nothing of the step limit, so its own route may not fit.
std::optional<Warning> route_cut_off(const Model& model, const ExactAnswer& answer,
                                     std::uint64_t max_steps) {
  if (answer.solution.policy.empty() || max_steps >= model.states()) return {};
  const Route route = typical_route(model, answer.solution.policy, 1);
  const std::uint64_t steps = route.states.size() - 1;
  if (route.end == Route::End::kLoop || steps <= max_steps) return {};
  return advise(
      "step-limit-too-short",
      fmt::format("The optimal policy's route takes {} steps, but an episode is cut off after {}.",
                  steps, max_steps),
      {{"max_steps", std::to_string(10 * steps)}});
}

/// Whether the discount or the rewards make the goal not worth reaching.
std::optional<Warning> not_worth_it(const Model& model, const ExactAnswer& answer, double gamma,
                                    std::uint64_t max_steps, std::uint64_t fewest, double best,
                                    const Effort& effort) {
  Judge judge(model);
  const auto success_at = [&](double discount) {
    const auto policy = solve(model, discount, 0, effort).solution.policy;
    return policy.empty() ? kUnknown : judge.within_limit(policy, max_steps, effort).success;
  };
  const double optimal_success = answer.optimal.policy.success;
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

/// A table that names no start begins in state 0, which may well be where its episodes end.
std::optional<Warning> start_is_end(const World& world) {
  const Model& model = world.model;
  const State start = model.starts().front().state;
  const auto moves_on = [&](State state) {
    const auto outcomes = model.outcomes()
                              .first(model.offsets()[model.pair(state + 1, 0)])
                              .subspan(model.offsets()[model.pair(state, 0)]);
    return std::any_of(outcomes.begin(), outcomes.end(),
                       [&](Outcome o) { return o.next != state; });
  };
  if (world.grid || model.starts().size() > 1 || moves_on(start)) return {};
  for (State state = 0; state < model.states(); ++state) {
    if (!moves_on(state)) continue;
    return Warning{
        "start-is-end",
        fmt::format("Episodes start in state {}, which no move leaves, so every figure covers that "
                    "state alone. "
                    "Give a start: \"initial_state_distrib\" in a JSON file, or start= in Python.",
                    printable(world.state_name(start)))};
  }
  return {};
}

/// In a table that was typed, "Worn" and "worn." are more likely slips than states of their own.
std::optional<Warning> labels_alike(const World& world) {
  constexpr std::size_t kMostTyped = 1000;
  for (const auto* names : {&world.state_names, &world.action_names}) {
    std::map<std::string, const std::string*> seen;
    if (!world.labelled || names->size() > kMostTyped) continue;
    for (const std::string& name : *names) {
      const std::string word = lower_case(trim(name, ". "));
      const bool is_word = word.size() > 2 && word.find_first_of("aeiuy") != word.npos;
      const auto [other, is_new] = seen.emplace(word, &name);
      if (is_new || !is_word) continue;
      return Warning{
          "labels-alike",
          fmt::format(
              "{} and {} are taken for different {}s. If they are the same, spell them alike.",
              quote(*other->second), quote(name),
              names == &world.state_names ? "state" : "action")};
    }
  }
  return {};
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
  if (auto stuck = start_is_end(world)) warnings.push_back(std::move(*stuck));
  if (auto alike = labels_alike(world)) warnings.push_back(std::move(*alike));
  if (!model.names_goals() || success >= 0.5) {
    if (auto cut = route_cut_off(model, answer, max_steps)) warnings.push_back(std::move(*cut));
    return warnings;
  }
  const auto fewest = fewest_steps_to_goal(model);
  if (!fewest) {
    const auto is_drawn_goal = [&](const Tile& tile) {
      return tile.role == TileRole::kGoal &&
             world.grid->letters.find(tile.letter) != std::string::npos;
    };
    const bool none = world.grid && std::none_of(world.grid->legend.begin(),
                                                 world.grid->legend.end(), is_drawn_goal);
    warnings.push_back(
        {"goal-unreachable",
         none ? "The map has no G, so there is no goal to reach. Mark one with G; F is floor. For "
                "other letters, see -o tiles."
              : "No goal can be reached from the start, whatever the agent does. Look for "
                "holes or walls that cut it off."});
    return warnings;
  }
  const double best = best_success(model, max_steps, effort);
  auto cause = out_of_reach(model, *fewest, max_steps, best, effort);
  if (!cause) cause = route_cut_off(model, answer, max_steps);
  if (!cause && !(success >= best / 10)) {
    cause = not_worth_it(model, answer, gamma, max_steps, *fewest, best, effort);
  }
  if (cause) warnings.push_back(std::move(*cause));
  return warnings;
}

std::vector<Warning> diagnose_solution(const World& world, const ExactAnswer& answer, double gamma,
                                       std::uint64_t max_steps, const Effort& effort) {
  // Nobody asked for these figures, so they get a small share of the effort.
  return diagnose_world(world, answer, gamma, max_steps, answer.optimal.policy.success,
                        {effort.work / 20, effort.stop});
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
  if (evaluation.verdict == Verdict::kShort && evaluation.gap == 0 &&
      evaluation.optimal.value == 0 && evaluation.optimal.policy.episode_return == 0) {
    warnings.push_back({"goal-not-rewarded",
                        "Never arriving is worth 0 here, just as arriving is, so no setting can "
                        "teach the difference. Give the goal a reward, or each step a cost."});
  }
  // In a world that never ends, or where the best policy never ends it, a loop is no fault.
  const bool fails = model.names_goals() && evaluation.score.success < kRareSuccess;
  if (!fails && evaluation.verdict != Verdict::kShort) return warnings;
  const auto loop = find_loop(model, evaluation.policy);
  const auto& optimal = evaluation.solution.policy;
  if (loop.empty() || (!fails && (optimal.empty() || !find_loop(model, optimal).empty()))) {
    return warnings;
  }
  warnings.push_back(
      {"policy-loops", fmt::format("{} {}policy {}, and the episode never ends.",
                                   evaluation.score.success > 0 ? "In some episodes the" : "The",
                                   evaluation.kind == std::string_view("greedy") ? "greedy " : "",
                                   loop_places(world, loop))});
  return warnings;
}

std::vector<Warning> diagnose_valuation(const World& world, const Comparison* comparison) {
  std::vector<Warning> warnings;
  if (auto stuck = start_is_end(world)) warnings.push_back(std::move(*stuck));
  if (auto alike = labels_alike(world)) warnings.push_back(std::move(*alike));
  if (comparison != nullptr && std::isnan(comparison->gap)) warnings.push_back(not_judged());
  return warnings;
}

}  // namespace qtab
