#include "qtab/view/verdict_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "qtab/view/figure_text.h"
#include "qtab/view/valuation_text.h"

namespace qtab {
namespace {

bool falls_below(double figure, double other) { return figure < other - 1e-9 * std::abs(other); }

std::string shortfall_words(const Evaluation& evaluation) {
  const Score& own = evaluation.score;
  const Score& best = evaluation.optimal.policy;
  const Shortfall shortfall = evaluation.optimal.shortfall(own);
  std::vector<std::string> faults;
  if (shortfall.in_success) {
    faults.push_back(fmt::format("reaches a goal {} of the time, against {}",
                                 percent_text(own.success), percent_text(best.success)));
  }
  if (shortfall.in_return) {
    faults.push_back(fmt::format("earns {}, against {}", number_text(own.episode_return),
                                 number_text(best.episode_return)));
  }
  if (!faults.empty()) {
    return fmt::format(
        "Beside the {} policy, it {}{}.", evaluation.estimated ? "cautious best" : "optimal",
        fmt::join(faults, ", and "),
        shortfall.in_gap || std::isnan(evaluation.gap) ? "" : ", which the gap does not show");
  }
  if (std::isinf(evaluation.gap))
    return "It earns nearly as much within the step limit, but not beyond.";
  if (std::isnan(own.episode_return) || std::isnan(best.episode_return))
    return "Its gap is over 1%.";
  const bool earns_less = falls_below(own.episode_return, best.episode_return);
  const bool mostly_arrives = own.success >= 0.5;
  if (mostly_arrives || (own.success > 0 && own.success < 1.1 * best.success)) {
    return fmt::format("It arrives{}, but later{}.", mostly_arrives ? "" : " about as often",
                       earns_less ? " or for less" : "");
  }
  if (own.success == 0 && best.success == 0) {
    return "Within the step limit, neither it nor the optimal policy reaches a goal.";
  }
  return "It earns about as much within the step limit, but is worth less with the discount and "
         "no limit.";
}

}  // namespace

std::string gap_sentence(const Evaluation& evaluation) {
  const double gap = evaluation.gap;
  if (evaluation.estimated && std::isfinite(gap))
    return fmt::format("Gap to the cautious best, in the estimated model: {}.", percent_text(gap));
  if (std::isnan(gap)) return "The gap to the optimum is unknown.";
  if (gap == 0) return "Gap to the optimum: 0%.";
  if (std::isinf(gap)) return "Gap to the optimum: unbounded.";
  const bool own_scale = evaluation.optimal.scale == std::abs(evaluation.optimal.value);
  return fmt::format("Gap to the optimum: {} of {}.", percent_text(gap),
                     own_scale ? "the optimal value" : "its lead over the random policy");
}

std::string verdict_sentence(const Evaluation& evaluation) {
  if (evaluation.verdict == Verdict::kUnknown)
    return "Verdict: unknown, since no figure could be compared.";
  const auto [reachable, best, unvisited] = evaluation.agreement;
  std::string sentence = fmt::format("Verdict{}: {} from the start",
                                     evaluation.estimated ? " in the estimated model" : "",
                                     name_of(evaluation.verdict));
  const bool by_ties = evaluation.verdict == Verdict::kShort && best == reachable;
  sentence += fmt::format("; {} in {} of {}", by_ties ? "tied with the best" : "best",
                          count_text(best.value_or(0)), counted(reachable, "state"));
  if (unvisited > 0U) sentence += fmt::format(", {} never visited", count_text(*unvisited));
  sentence += '.';
  return evaluation.verdict == Verdict::kShort ? sentence + ' ' + shortfall_words(evaluation)
                                               : sentence;
}

std::string best_return_sentence(const Optimum& optimal, const Settings& settings) {
  const double own = optimal.policy.episode_return;
  const std::string best = number_text(optimal.episode_return, 6);
  const std::string limit = counted(settings.max_steps.value(), "step");
  if (std::isnan(optimal.episode_return)) return "";
  if (std::isnan(own))
    return fmt::format("The most that any policy earns within {} is {}.", limit, best);
  if (!falls_below(own, optimal.episode_return) || best == number_text(own, 6)) return "";
  return fmt::format(
      "Another policy, which ignores the discount and counts the steps left, earns {} within {}.",
      best, limit);
}

std::string verdict_text(const World& world, const Evaluation& evaluation, const Settings& settings,
                         const Palette& palette) {
  std::vector<std::vector<std::string>> rows = {
      {"", evaluation.kind, world.logged_steps > 0 ? "cautious best" : "optimal"}};
  for (const auto& [label, value, optimum] :
       policy_figures(evaluation.score, evaluation.optimal, settings)) {
    rows.push_back({label, value, optimum});
  }
  const std::string other = world.logged_steps > 0
                                ? estimate_sentence(world)
                                : best_return_sentence(evaluation.optimal, settings);
  const Ink ink = evaluation.verdict == Verdict::kShort     ? Ink::kBad
                  : evaluation.verdict == Verdict::kUnknown ? Ink::kPlain
                                                            : Ink::kGood;
  return fmt::format(
      "{}\n{}{}{}\n{}", palette(Ink::kBold, capitalised(exactness(world)) + " figures"),
      aligned(rows, "<>"), other.empty() ? "" : paragraph("", other), gap_sentence(evaluation),
      palette(ink, paragraph("", verdict_sentence(evaluation))));
}

}  // namespace qtab
