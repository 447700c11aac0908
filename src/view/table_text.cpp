#include "qtab/view/table_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "qtab/exact/effort.h"
#include "qtab/view/policy_text.h"
#include "qtab/view/valuation_text.h"
#include "view/state_space.h"

namespace qtab {
namespace {

std::vector<std::string> outcome_lines(const World& world, State state, Action action) {
  constexpr std::size_t kMostShown = 8;
  const auto outcomes = world.model.outcomes(state, action);
  std::vector<std::string> lines;
  for (const Outcome outcome : outcomes.first(std::min(outcomes.size(), kMostShown))) {
    const Effect& effect = world.model.effect(outcome);
    lines.push_back(fmt::format("{} {}, reward {}{}{}", percent_text(effect.probability),
                                printable(world.state_name(outcome.next)),
                                number_text(effect.reward),
                                effect.noise > 0 ? " ± " + number_text(effect.noise) : "",
                                effect.goal         ? ", goal"
                                : effect.terminated ? ", ends"
                                                    : ""));
  }
  if (outcomes.size() > kMostShown) {
    lines.push_back(fmt::format("and {} more", outcomes.size() - kMostShown));
  }
  return lines;
}

}  // namespace

std::vector<State> acting_states(const World& world, std::size_t most, bool everywhere) {
  const std::vector<bool> reachable = states_to_show(world, everywhere);
  std::vector<State> states;
  for (State state = 0; state < reachable.size() && states.size() < most; ++state) {
    if (reachable[state]) states.push_back(state);
  }
  return states;
}

std::string table_text(const World& world, std::span<const double> q, std::span<const State> states,
                       const std::function<bool(std::size_t pair)>& marked) {
  const Model& model = world.model;
  std::vector<Action> actions(model.actions());
  std::iota(actions.begin(), actions.end(), 0);
  // A file's action numbers may have gaps.
  std::erase_if(actions, [&](Action action) {
    for (State state = 0; state < model.states(); ++state) {
      if (model.allowed(state, action)) return false;
    }
    return world.action_names.empty();
  });
  std::vector<std::vector<std::string>> rows = {{"state"}};
  for (const Action action : actions) {
    rows[0].push_back(printable(world.action_name(action)) + (marked ? " " : ""));
  }
  for (const State state : states) {
    auto& row = rows.emplace_back(1, printable(world.state_name(state)));
    for (const Action action : actions) {
      const std::size_t pair = model.pair(state, action);
      row.push_back((model.allowed(state, action) ? number_text(q[pair]) : "—") + (!marked ? ""
                                                                                   : marked(pair)
                                                                                       ? "*"
                                                                                       : " "));
    }
  }
  return aligned(rows, "<>");
}

std::string values_and_table_text(const World& world, std::span<const double> q, std::size_t most,
                                  const Palette& palette, bool everywhere) {
  std::string text = values_text(world, q);
  if (!text.empty()) text = fmt::format("\n{}\n{}", palette(Ink::kBold, "Values"), text);
  std::vector<State> states =
      StateSpace(world, acting_states(world, world.labelled ? kMaxStates : most + 1, everywhere))
          .states;
  const bool cut = states.size() > most;
  if (cut) states.resize(std::min<std::size_t>(most, 20));
  std::string table = table_text(world, q, states);
  const bool too_wide = text_width(table.substr(0, table.find('\n'))) > 2 * kTextWidth;
  if (world.logged_steps > 0 && table.find("—") != table.npos)
    table += paragraph("  ", kPassedOverNote);
  if (too_wide) {
    std::vector<std::vector<std::string>> rows = {{"state", "value"}};
    for (const State state : states) {
      rows.push_back(
          {printable(world.state_name(state)),
           number_text(best_value(q.subspan(world.model.pair(state, 0), world.model.actions())),
                       6)});
    }
    table = aligned(rows, "<>");
  }
  return fmt::format("{}\n{}\n{}{}", text, palette(Ink::kBold, too_wide ? "Values" : "Q-table"),
                     table, cut || too_wide ? "  (and more; --csv and --json have all)\n" : "");
}

std::string state_text(const Run& run, std::span<const double> exact, State state,
                       const Palette& palette) {
  const World& world = *run.world;
  const Model& model = world.model;
  const std::string title =
      fmt::format("\n{} (number {})\n",
                  palette(Ink::kBold, "State " + printable(world.state_name(state))), state);
  if (!reachable_states(model)[state]) {
    return title + "  No episode ever acts here, so its values are never learned or used.\n";
  }
  std::vector<std::vector<std::string>> rows = {
      {"action", "learned", exactness(world), "visits", "leads to"}};
  const auto exact_row =
      exact.subspan(exact.empty() ? 0 : model.pair(state, 0), exact.empty() ? 0 : model.actions());
  const double best =
      exact.empty() ? kUnknown : *std::max_element(exact_row.begin(), exact_row.end());
  for (Action action = 0; action < static_cast<Action>(model.actions()); ++action) {
    const std::string name = printable(world.action_name(action));
    const std::size_t pair = model.pair(state, action);
    if (!model.allowed(state, action)) {
      rows.push_back({name, "— ", "— ", "", "not allowed"});
      continue;
    }
    const bool greedy = run.state.table.best(state).action() == action;
    const double truth = exact.empty() ? kUnknown : exact[pair];
    const bool optimal = truth >= best - 1e-9 * std::abs(best);
    rows.push_back({name, number_text(run.q()[pair]) + (greedy ? '*' : ' '),
                    number_text(truth) + (optimal ? '*' : ' '),
                    count_text(static_cast<std::uint64_t>(run.state.visits[pair]))});
    for (const std::string& line : outcome_lines(world, state, action)) {
      if (rows.back().size() > 4) rows.emplace_back(4);
      rows.back().push_back(line);
    }
  }
  return title + aligned(rows, "<>>><") + "  * marks the agent's choice, and the truly best\n";
}

}  // namespace qtab
