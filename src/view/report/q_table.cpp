#include "view/report/q_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "qtab/view/table_text.h"

#include "view/state_space.h"

namespace qtab::report {
namespace {

constexpr std::size_t kMostColumns = 16;
constexpr std::size_t kMostWholeRows = 500;
constexpr std::size_t kMostWholeCells = 3000;
constexpr std::size_t kRowsOfALargeTable = 60;

/// Keeps the `most` items with the most visits, in their order. Ties go to the first.
void keep_busiest(std::vector<std::uint32_t>& items, std::size_t most,
                  const std::vector<double>& visits) {
  if (items.size() <= most) return;
  std::partial_sort(items.begin(), items.begin() + most, items.end(), [&](auto a, auto b) {
    return std::pair(-visits[a], a) < std::pair(-visits[b], b);
  });
  items.resize(most);
  std::sort(items.begin(), items.end());
}

}  // namespace

QTable::QTable(const World& world, const Sight& last)
    : world_(world), states_(acting_states(world)), actions_(world.model.actions()) {
  const std::size_t all_states = states_.size();
  const std::size_t all_actions = actions_.size();
  std::iota(actions_.begin(), actions_.end(), 0);
  std::vector<double> state_visits(world.model.states());
  std::vector<double> action_visits(all_actions);
  for (std::size_t pair = 0; pair < last.visits.size(); ++pair) {
    state_visits[pair / all_actions] += last.visits[pair];
    action_visits[pair % all_actions] += last.visits[pair];
  }
  keep_busiest(actions_, kMostColumns, action_visits);
  if (all_states > std::min(kMostWholeRows, kMostWholeCells / actions_.size())) {
    keep_busiest(states_, kRowsOfALargeTable, state_visits);
  }
  const auto say_if_cut = [&](std::size_t shown, std::size_t all, const char* noun) {
    if (shown == all) return;
    left_out_ += fmt::format("The table shows {} of {}: the {}. ", shown, counted(all, noun),
                             last.visits.empty() ? "first" : "most visited");
  };
  say_if_cut(states_.size(), all_states, "state");
  say_if_cut(actions_.size(), all_actions, "action");
}

void QTable::paint(Scene& scene, const Sight& sight) const {
  for (const State state : states_) paint_state(scene, sight, state);
}

void QTable::paint_state(Scene& scene, const Sight& sight, State state) const {
  if (!std::binary_search(states_.begin(), states_.end(), state)) return;
  const Model& model = world_.model;
  const auto row = sight.q.subspan(model.pair(state, 0), model.actions());
  for (const Action action : actions_) {
    scene.set({Field::kQ, model.pair(state, action)},
              model.allowed(state, action) ? number_text(row[action]) : "—");
  }
  const Action best =
      sight.policy.empty() ? greedy_policy(row, row.size())[0] : sight.policy[state];
  scene.set({Field::kChoice, state}, best == kNoAction ? "—" : clipped(world_.action_name(best)));
}

std::string QTable::draw(const Scene& scene) const {
  std::vector<std::string> titles = {"state"};
  for (const Action action : actions_) titles.push_back(world_.action_name(action));
  titles.emplace_back("greedy");
  std::string rows;
  for (const State state : StateSpace(world_, states_).states) {
    rows += fmt::format(R"(<tr data-state="{}"><th>{}</th>)", state,
                        escaped(world_.state_name(state), kLongestName));
    for (const Action action : actions_) {
      rows += scene.text("td", "", {Field::kQ, world_.model.pair(state, action)});
    }
    rows += scene.text("td", R"(class="choice")", {Field::kChoice, state}) + "</tr>\n";
  }
  return table("q-table", titles, rows) + note(left_out_);
}

}  // namespace qtab::report
