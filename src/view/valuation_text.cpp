#include "qtab/view/valuation_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "qtab/view/figure_text.h"
#include "qtab/view/table_text.h"
#include "view/state_space.h"

namespace qtab {
namespace {

std::string choice_text(const World& world, const FixedPolicy& policy, std::uint64_t step,
                        State state) {
  constexpr std::size_t kMostNamed = 3;
  const Model& model = world.model;
  if (policy.random()) return "any";
  const std::size_t place =
      std::min<std::size_t>(step, policy.steps(model) - 1) * model.states() + state;
  if (!policy.actions.empty()) {
    return policy.actions[place] == kNoAction ? "—"
                                              : printable(world.action_name(policy.actions[place]));
  }
  std::vector<std::pair<double, Action>> taken;
  for (Action action = 0; action < static_cast<Action>(model.actions()); ++action) {
    const double chance = policy.probabilities[place * model.actions() + action];
    if (chance > 0) taken.emplace_back(-chance, action);
  }
  std::sort(taken.begin(), taken.end());
  std::vector<std::string> words;
  for (const auto& [minus_chance, action] :
       std::span(taken).first(std::min(taken.size(), kMostNamed))) {
    words.push_back(printable(world.action_name(action)) +
                    (taken.size() > 1 ? ' ' + percent_text(-minus_chance) : ""));
  }
  if (taken.size() > kMostNamed) words.emplace_back("...");
  return taken.empty() ? "—" : fmt::format("{}", fmt::join(words, ", "));
}

/// The first step of each stretch in which these states keep their actions.
std::vector<std::uint64_t> turning_steps(const World& world, const FixedPolicy& policy,
                                         std::span<const State> states) {
  const Model& model = world.model;
  std::vector<std::uint64_t> steps = {0};
  for (std::uint64_t step = 1; step < policy.steps(model); ++step) {
    const auto changes = [&](State state) {
      if (policy.actions.empty())
        return choice_text(world, policy, step, state) !=
               choice_text(world, policy, step - 1, state);
      return policy.actions[step * model.states() + state] !=
             policy.actions[(step - 1) * model.states() + state];
    };
    if (std::any_of(states.begin(), states.end(), changes)) steps.push_back(step);
  }
  return steps;
}

bool gains_differ(const Valuation& valuation) {
  const auto [least, most] = std::minmax_element(valuation.gains.begin(), valuation.gains.end());
  return !valuation.gains.empty() &&
         *most - *least > 1e-9 * std::max(std::abs(*least), std::abs(*most));
}

std::string figure_rows_text(const World& world, const Valuation& valuation, const TextRows& rows,
                             const Palette& palette) {
  const std::string remarks = valuation_sentence(world, valuation);
  return fmt::format(
      "\n{}\n{}{}", palette(Ink::kBold, capitalised(exactness(world)) + " figures, from the start"),
      aligned(rows, "<>"), remarks.empty() ? "" : paragraph("", remarks));
}

}  // namespace

const char* exactness(const World& world) { return world.logged_steps > 0 ? "estimated" : "exact"; }

std::string estimate_sentence(const World& world) {
  if (world.logged_steps == 0) return "";
  return fmt::format(
      "These figures are of a model estimated from {}, which may flatter a policy that was chosen "
      "in it.",
      counted(world.logged_steps, "logged step"));
}

std::string objective_label(const Objective& objective) {
  if (objective.average) return "gain: reward a step, in the long run";
  if (!objective.horizon) return fmt::format("value at gamma {}", objective.discount());
  return fmt::format(
      "total reward in {}{}", counted(*objective.horizon, "step"),
      objective.discount() < 1 ? fmt::format(", at gamma {}", objective.discount()) : "");
}

std::string valuation_sentence(const World& world, const Valuation& valuation) {
  std::string words;
  if (valuation.objective.average) {
    const bool ends = world.model.reward_bounds().ending != kForbidden;
    words = ends && valuation.value == 0
                ? fmt::format(
                      "An episode that has ended earns 0 a step, so a gain of 0 says little here. "
                      "The bias is "
                      "then the total reward: {} from the start.",
                      number_text(start_value(world.model, valuation), 6))
                : "A state's bias is all that starting there earns beyond its gain.";
    if (gains_differ(valuation)) words += " The gain depends on where one starts.";
  }
  if (const auto limit = world.model.own_step_limit();
      limit && valuation.objective.horizon > limit) {
    words = fmt::format("The horizon takes the place of the world's own limit of {}.",
                        counted(*limit, "step"));
  }
  const std::string estimated = estimate_sentence(world);
  return words + (words.empty() || estimated.empty() ? "" : " ") + estimated;
}

std::pair<TextRows, std::string> valuation_rows(const World& world, const Valuation& valuation,
                                                std::size_t most_states) {
  constexpr std::size_t kMostStretches = 6;
  const Objective& objective = valuation.objective;
  std::vector<State> states = StateSpace(world, acting_states(world, kMaxStates, true)).states;
  std::string left_out;
  if (states.size() > most_states)
    left_out = fmt::format("the first {} of {}", most_states, counted(states.size(), "state"));
  states.resize(std::min(states.size(), most_states));
  const std::vector<std::uint64_t> turns = turning_steps(world, valuation.policy, states);
  const std::vector<std::uint64_t> shown = thinned(turns, kMostStretches);
  if (shown.size() < turns.size())
    left_out += left_out.empty() ? "some steps are skipped" : "; some steps are skipped";

  TextRows rows = {{"state"}};
  for (const std::uint64_t step : shown) {
    const auto next = std::upper_bound(turns.begin(), turns.end(), step);
    const std::uint64_t last = (next != turns.end() ? *next : objective.horizon.value_or(1)) - 1;
    rows[0].push_back(turns.size() == 1 ? "action"
                      : step == last    ? fmt::format("step {}", step)
                                        : fmt::format("steps {}-{}", step, last));
  }
  const bool with_gains = gains_differ(valuation);
  if (with_gains) rows[0].emplace_back("gain");
  rows[0].emplace_back(objective.average   ? "bias"
                       : objective.horizon ? "value at step 0"
                                           : "value");
  for (const State state : states) {
    auto& row = rows.emplace_back(1, printable(world.state_name(state)));
    for (const std::uint64_t step : shown)
      row.push_back(choice_text(world, valuation.policy, step, state));
    if (with_gains) row.push_back(number_text(valuation.gains[state], 6));
    row.push_back(number_text(valuation.values[state], 6));
  }
  return {rows, left_out};
}

std::string comparison_sentence(const World& world, const Comparison& comparison) {
  if (comparison.verdict == Verdict::kUnknown) return "The gap to the optimum is unknown.";
  const bool average = comparison.own.objective.average;
  const bool by_bias = average && comparison.optimum == 0 && comparison.own.value == 0;
  const std::string gap = std::isinf(comparison.gap) ? "unbounded" : percent_text(comparison.gap);
  return fmt::format("Gap to the {}{}: {}. Verdict: {} from the start.",
                     world.logged_steps > 0 ? "cautious best in the estimated model" : "optimum",
                     by_bias   ? ", by the bias"
                     : average ? ", by the gain alone"
                               : "",
                     gap, name_of(comparison.verdict));
}

std::string valuation_table_text(const World& world, const Valuation& valuation,
                                 std::string_view title, const Palette& palette) {
  constexpr std::size_t kMostStates = 30;
  const auto [rows, left_out] = valuation_rows(world, valuation, kMostStates);
  std::string alignment(rows[0].size(), '<');
  alignment.back() = '>';
  if (gains_differ(valuation)) alignment[alignment.size() - 2] = '>';
  return fmt::format(
      "\n{}\n{}{}", palette(Ink::kBold, title), aligned(rows, alignment),
      left_out.empty() ? "" : fmt::format("  ({}; --json and to_pandas() have all)\n", left_out));
}

std::string valuation_text(const World& world, const Valuation& best, const Palette& palette) {
  return valuation_table_text(
             world, best, world.logged_steps > 0 ? "Chosen policy" : "Optimal policy", palette) +
         figure_rows_text(world, best,
                          {{objective_label(best.objective), number_text(best.value, 6)}}, palette);
}

std::string comparison_text(const World& world, const Comparison& comparison,
                            const Palette& palette) {
  const Valuation& own = comparison.own;
  const TextRows rows = {{"", own.policy.random() ? "random" : "this policy",
                          world.logged_steps > 0 ? "cautious best" : "optimal"},
                         {objective_label(own.objective), number_text(own.value, 6),
                          number_text(comparison.optimum, 6)}};
  const Ink ink = comparison.verdict == Verdict::kShort     ? Ink::kBad
                  : comparison.verdict == Verdict::kUnknown ? Ink::kPlain
                                                            : Ink::kGood;
  return valuation_table_text(world, own, "Policy", palette) +
         figure_rows_text(world, own, rows, palette) +
         palette(ink, paragraph("", comparison_sentence(world, comparison)));
}

std::string appraisal_title(double gamma) {
  return fmt::format("Value in the real world at gamma {}, with 95% intervals", gamma);
}

TextRows appraisal_rows(const Appraisal& appraisal) {
  const auto row = [](const char* whose, const Estimate& value) -> std::vector<std::string> {
    if (std::isnan(value.mean)) return {whose, "unknown", ""};
    return {whose, number_text(value.mean),
            fmt::format("{} to {}", number_text(value.low), number_text(value.high))};
  };
  return {row("the chosen policy", appraisal.estimate),
          row("the policy behind the log", appraisal.logged)};
}

std::string appraisal_sentence(const Appraisal& appraisal) {
  const auto& [chosen, logged, caution] = appraisal;
  if (caution == 0)
    return "At caution 0 every row chooses the policy, so none is left to judge it by.";
  if (std::isnan(chosen.mean) || std::isnan(logged.mean)) {
    return "The log has too few rows, or too few where the policy goes, to say what it is worth.";
  }
  return fmt::format("The first comes from rows that did not choose the policy. {}",
                     chosen.low > logged.high ? "It shows a gain on the policy behind the log."
                     : chosen.high < logged.low
                         ? "It shows a loss: keep the policy behind the log."
                         : "The intervals overlap, so they do not show which policy is better.");
}

std::string appraisal_text(const Appraisal& appraisal, double gamma, const Palette& palette) {
  return fmt::format("\n{}\n{}{}", palette(Ink::kBold, appraisal_title(gamma)),
                     aligned(appraisal_rows(appraisal), "<><"),
                     paragraph("", appraisal_sentence(appraisal)));
}

}  // namespace qtab
