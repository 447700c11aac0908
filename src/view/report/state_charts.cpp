// A policy and its values against the states' own numbers.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "qtab/view/figure_text.h"
#include "qtab/view/table_text.h"
#include "view/report/sections.h"
#include "view/state_space.h"
#include "worlds/text.h"

namespace qtab::report {
namespace {

constexpr std::size_t kMostSquaresAcross = 60;

std::vector<std::string> tick_texts(const std::vector<double>& ticks) {
  std::vector<std::string> texts;
  texts.reserve(ticks.size());
  for (const double tick : ticks) texts.push_back(number_text(tick, 6));
  return texts;
}

/// The numbers that the actions' labels are; empty unless all are numbers.
std::vector<double> action_amounts(const World& world) {
  std::vector<double> amounts;
  for (Action action = 0; action < static_cast<Action>(world.model.actions()); ++action) {
    const double amount = parse_number(world.action_name(action)).value_or(NAN);
    if (!(std::abs(amount) < 1e15)) return {};
    amounts.push_back(amount);
  }
  return amounts;
}

/// A few actions get a colour each, and many a scale of their numbers.
std::string draw_actions(const World& world, HeatMap map, const std::vector<Action>& actions) {
  std::vector<Action> used = actions;
  std::erase(used, kNoAction);
  const std::vector<double> amounts = action_amounts(world);
  const auto amount_of = [&](Action action) { return amounts.empty() ? action : amounts[action]; };
  std::sort(used.begin(), used.end(), [&](Action a, Action b) {
    return std::pair(amount_of(a), a) < std::pair(amount_of(b), b);
  });
  used.erase(std::unique(used.begin(), used.end()), used.end());
  map.value_label = amounts.empty() ? "the action's number" : "action";
  for (const Action action : used.size() <= kMostCategories ? used : std::vector<Action>()) {
    map.categories.push_back((world.action_names.empty() ? "action " : "") +
                             world.action_name(action));
  }
  for (const Action action : actions) {
    map.values.push_back(action == kNoAction ? kUnknown
                         : map.categories.empty()
                             ? amount_of(action)
                             : double(std::find(used.begin(), used.end(), action) - used.begin()));
  }
  return draw_heat_map(map);
}

std::string draw_line(const StateSpace& space, const std::string& title, const std::string& y_label,
                      const auto& figure) {
  constexpr std::size_t kMostPoints = 600;
  std::vector<std::size_t> places(space.states.size());
  std::iota(places.begin(), places.end(), 0);
  Chart chart{
      .title = title, .x_label = "state", .y_label = y_label, .series = {{}}, .any_numbers = true};
  for (const std::size_t place : thinned(places, kMostPoints)) {
    chart.series[0].items.push_back({space.points[place][0], {figure(space.states[place])}});
  }
  return draw_chart(chart);
}

std::string draw_schedule(const World& world, const StateSpace& space, const Valuation& valuation) {
  std::vector<double> steps(valuation.policy.steps(world.model));
  std::iota(steps.begin(), steps.end(), 0);
  steps = thinned(steps, kMostSquaresAcross);
  HeatMap map{"The action at each step", "steps taken", "state"};
  map.columns = tick_texts(steps);
  std::vector<Action> actions;
  for (const State state : thinned(space.states, space.axes == 1 ? kMostSquaresAcross : 26)) {
    map.rows.push_back(world.state_name(state));
    for (const double step : steps)
      actions.push_back(valuation.policy.actions[std::size_t(step) * world.model.states() + state]);
  }
  if (map.rows.size() < space.states.size()) map.y_label += " (a sample)";
  return draw_actions(world, map, actions);
}

}  // namespace

std::vector<Picture> state_charts(const World& world, const Valuation& valuation) {
  constexpr std::size_t kFewestNumberedStates = 13;
  // The rows of a stepped environment's table may be in any order.
  if (world.name.empty() && !world.labelled) return {};
  const Objective& objective = valuation.objective;
  const StateSpace space(world, acting_states(world, kMaxStates, true));
  const std::vector<Action>& policy = valuation.policy.actions;
  const bool staged = policy.size() > world.model.states();
  const std::string when = objective.horizon ? " at step 0" : "";
  const std::string figure = objective.average ? "bias" : "value";
  const std::string value_title = capitalised(figure) + " of each state" + when;
  const std::string action_title = "The action in each state" + when;
  std::vector<Picture> pictures;
  if (staged && !world.grid)
    pictures.push_back({"schedule", draw_schedule(world, space, valuation)});
  if (space.axes == 0 || (world.state_names.empty() && space.states.size() < kFewestNumberedStates))
    return pictures;

  const std::vector<double> xs =
      thinned(space.ticks(0), space.axes == 1 ? 4 * kMostSquaresAcross : kMostSquaresAcross);
  const std::vector<double> ys = thinned(space.ticks(1), kMostSquaresAcross);
  HeatMap map{action_title, space.axes == 1 ? "state" : "the state's first number",
              space.axes == 1 ? "" : "its second number"};
  map.columns = tick_texts(xs);
  map.rows = space.axes == 1 ? std::vector<std::string>{""} : tick_texts(ys);
  if (xs.size() < space.ticks(0).size() || ys.size() < space.ticks(1).size())
    map.x_label += " (a sample of the states)";
  std::vector<Action> actions;
  std::vector<double> values;
  for (const State state : space.lattice(xs, ys)) {
    actions.push_back(state == StateSpace::kNowhere || policy.empty() ? kNoAction : policy[state]);
    values.push_back(state == StateSpace::kNowhere ? kUnknown : valuation.values[state]);
  }
  const std::vector<double> amounts = action_amounts(world);
  if (space.axes == 1 && amounts.size() > 3 && !policy.empty()) {
    pictures.push_back({"actions", draw_line(space, action_title, "action", [&](State state) {
                          return policy[state] == kNoAction ? kUnknown : amounts[policy[state]];
                        })});
  } else if (!(staged && space.axes == 1)) {
    pictures.push_back({"actions", draw_actions(world, map, actions)});
  }
  map.title = value_title;
  map.value_label = figure;
  map.values = std::move(values);
  pictures.push_back({"values", space.axes == 2
                                    ? draw_heat_map(map)
                                    : draw_line(space, value_title, figure, [&](State state) {
                                        return valuation.values[state];
                                      })});
  std::erase_if(pictures, [](const Picture& picture) { return picture.svg.empty(); });
  return pictures;
}

std::vector<Picture> state_charts(const World& world, std::span<const double> q,
                                  std::span<const Action> policy) {
  const Solution table{{q.begin(), q.end()}, {policy.begin(), policy.end()}};
  return state_charts(world, {{}, kUnknown, optimal_values(table), {}, {table.policy}});
}

std::vector<Picture> state_charts(const Run& run) {
  if (run.world) return state_charts(*run.world, run.q(), run.policy());
  Valuation learned{
      .objective = {}, .values = optimal_values({run.q(), run.policy()}), .policy = {run.policy()}};
  const std::size_t actions = run.state.table.actions();
  for (State state = 0; state < learned.values.size(); ++state) {
    const auto visits = std::span(run.state.visits).subspan(state * actions, actions);
    if (*std::max_element(visits.begin(), visits.end()) > 0) continue;
    learned.values[state] = kUnknown;
    learned.policy.actions[state] = kNoAction;
  }
  return state_charts(*stand_in_world(run), learned);
}

}  // namespace qtab::report
