#include "io/results/literal_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/codecs/literal.h"
#include "io/results/label_index.h"
#include "qtab/io/results/action_labels.h"
#include "worlds/text.h"

namespace qtab {
namespace {

using Kind = Literal::Kind;

class LiteralTable {
 public:
  LiteralTable(std::string_view text, const World& world, bool is_policy)
      : text_(text),
        is_policy_(is_policy),
        world_(world),
        model_(world.model),
        states_(world.state_names, model_.states(), world.labelled),
        actions_(world.action_names, model_.actions(), world.labelled) {}

  NumberArray read(const Literal& table) && {
    if (table.kind == Kind::kMap && !table.items.empty()) {
      read_map(table);
    } else if (!table.items.empty() && table.items[0].find("state") != nullptr &&
               table.items[0].find("action") != nullptr) {
      read_records(table);
    } else if (!table.items.empty() && table.items[0].kind == Kind::kMap) {
      if (table.items.size() != model_.states())
        refuse(table, "there must be a row for each state");
      start({model_.states(), model_.actions()});
      for (State state = 0; state < model_.states(); ++state) read_row(state, table.items[state]);
    } else {
      for (const Literal* part = &table; !part->is_plain(); part = part->items.data()) {
        if (part->items.empty()) refuse(*part, "this is empty");
        array_.shape.push_back(part->items.size());
      }
      read_lists(table, 0);
    }
    return std::move(array_);
  }

 private:
  [[noreturn]] void refuse(const Literal& part, const std::string& cause) const {
    throw PlacedError(place_of(text_, part.text.data() - text_.data()), cause);
  }

  void start(std::vector<std::size_t> shape) {
    array_ = {shape, std::vector<double>(shape.size() == 1 ? shape[0] : shape[0] * shape[1], NAN)};
  }

  double number_in(const Literal& item) const {
    if (item.text == "null" || item.text == "None") return NAN;
    if (item.text == "...") refuse(item, "NumPy left values out here; use numpy.save");
    if (const auto number = item.is_plain() ? parse_number(item.name()) : std::nullopt)
      return *number;
    if (item.kind == Kind::kString) return action_in(item);
    refuse(item, quote(item.text) + " is not a number");
  }

  Action action_in(const Literal& item) const {
    const auto action = actions_.find(item.name());
    if (!action) refuse(item, "the world has no action " + quote(item.name()));
    return static_cast<Action>(*action);
  }

  std::optional<State> find_state(const Literal& key) const {
    const std::string name = key.name();
    if (const auto state = states_.find(name)) return *state;
    if (!world_.grid || !name.starts_with('(')) return std::nullopt;
    try {
      return world_.find_state(name);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  State state_in(const Literal& key) const {
    const auto state = find_state(key);
    if (!state) refuse(key, "the world has no state " + quote(key.name()));
    return *state;
  }

  void read_lists(const Literal& part, std::size_t axis) {
    if (axis == array_.shape.size()) return array_.numbers.push_back(number_in(part));
    if (part.kind != Kind::kList || part.items.size() != array_.shape[axis]) {
      refuse(part, fmt::format("this must be a list of {}, as the first is", array_.shape[axis]));
    }
    for (const Literal& item : part.items) read_lists(item, axis + 1);
  }

  /// Each key's action, which may be named in other words if all are named.
  std::vector<Action> actions_heading(const Literal& map) const {
    std::vector<std::string> labels;
    for (std::size_t i = 0; i < map.items.size(); i += 2) labels.push_back(map.items[i].name());
    std::vector<Action> actions(labels.size());
    const auto known = [&](const std::string& label) { return actions_.find(label).has_value(); };
    if (labels.size() == model_.actions() && !std::all_of(labels.begin(), labels.end(), known)) {
      if (const auto columns = match_actions(labels, world_)) {
        for (Action action = 0; action < std::ssize(actions); ++action)
          actions[(*columns)[action]] = action;
        return actions;
      }
    }
    for (std::size_t i = 0; i < actions.size(); ++i) actions[i] = action_in(map.items[2 * i]);
    return actions;
  }

  void put(std::size_t place, const Literal& item, double number) {
    if (!std::isnan(array_.numbers[place])) refuse(item, "this entry comes twice");
    array_.numbers[place] = number;
  }

  void read_row(State state, const Literal& row) {
    if (row.kind == Kind::kMap) {
      const std::vector<Action> actions = actions_heading(row);
      for (std::size_t i = 0; i < actions.size(); ++i) {
        put(model_.pair(state, actions[i]), row.items[2 * i], number_in(row.items[2 * i + 1]));
      }
      return;
    }
    if (row.is_plain() && is_policy_) return put(model_.pair(state, action_in(row)), row, 1);
    if (row.items.size() != model_.actions()) {
      refuse(row, fmt::format("a row needs a number for each of {} actions", model_.actions()));
    }
    for (Action action = 0; action < std::ssize(row.items); ++action) {
      put(model_.pair(state, action), row, number_in(row.items[action]));
    }
  }

  /// Keys are (state, action), which JSON can hold only as text.
  void read_pairs(const Literal& map) {
    start({model_.states(), model_.actions()});
    for (std::size_t i = 0; i < map.items.size(); i += 2) {
      const std::string name = map.items[i].name();
      std::optional<std::size_t> state;
      std::optional<std::size_t> action;
      try {
        const std::string listed = name.starts_with('(') ? name : '(' + name + ')';
        const Literal pair = parse_literal(listed);
        if (pair.items.size() == 2)
          state = find_state(pair.items[0]), action = actions_.find(pair.items[1].name());
      } catch (const InputError&) {
        state.reset();
      }
      if (!state || !action)
        refuse(map.items[i], quote(name) + " is no state of this world, nor a state and an action");
      put(model_.pair(*state, Action(*action)), map.items[i], number_in(map.items[i + 1]));
    }
  }

  void read_choice(const Literal& state, const Literal& action) {
    const bool none = (action.text == "null" || action.text == "None" || action.text == "-1") &&
                      !actions_.find(action.name());
    put(state_in(state), state, none ? NAN : static_cast<double>(action_in(action)));
  }

  /// A policy, as pandas writes its rows.
  void read_records(const Literal& list) {
    start({model_.states()});
    for (const Literal& record : list.items) {
      const Literal* state = record.find("state");
      const Literal* action = record.find("action");
      if (state == nullptr || action == nullptr)
        refuse(record, "this needs a state and an action, as the first has");
      read_choice(*state, *action);
    }
  }

  /// As pandas writes a table.
  void read_columns(const Literal& map) {
    const std::vector<Action> actions = actions_heading(map);
    for (std::size_t i = 0; i < actions.size(); ++i) {
      const Literal& column = map.items[2 * i + 1];
      if (column.kind != Kind::kMap)
        refuse(column, "this must be a dict by state, as the first is");
      for (std::size_t j = 0; j < column.items.size(); j += 2) {
        put(model_.pair(state_in(column.items[j]), actions[i]), column.items[j],
            number_in(column.items[j + 1]));
      }
    }
  }

  void read_map(const Literal& map) {
    const Literal& first = map.items[1];
    const std::size_t keys = map.items.size() / 2;
    const bool names_an_action = world_.labelled && actions_.find(first.name()) &&
                                 first.kind == Kind::kList && first.text.starts_with('(');
    const auto is_map = [](const Literal& item) { return item.kind == Kind::kMap; };
    if ((first.is_plain() || names_an_action) &&
        std::none_of(map.items.begin(), map.items.end(), is_map)) {
      const auto is_fraction = [&](const Literal& item) {
        return !world_.labelled && item.kind == Kind::kWord &&
               item.text.find('.') != item.text.npos;
      };
      // On a grid, (0, 1) may be a square or a state and an action, but only values have decimals.
      const bool pairs = map.items[0].name().find(',') != std::string::npos &&
                         std::any_of(map.items.begin(), map.items.end(), is_fraction);
      if (pairs || !find_state(map.items[0])) return read_pairs(map);
      start({model_.states()});
      for (std::size_t i = 0; i < map.items.size(); i += 2)
        read_choice(map.items[i], map.items[i + 1]);
      return;
    }
    start({model_.states(), model_.actions()});
    const bool by_action = first.kind == Kind::kMap && keys == model_.actions() &&
                           first.items.size() / 2 == model_.states() &&
                           (keys != model_.states() || !find_state(map.items[0]));
    if (by_action) return read_columns(map);
    for (std::size_t i = 0; i < map.items.size(); i += 2)
      read_row(state_in(map.items[i]), map.items[i + 1]);
  }

  std::string_view text_;
  bool is_policy_;
  const World& world_;
  const Model& model_;
  LabelIndex states_;
  LabelIndex actions_;
  NumberArray array_;
};

}  // namespace

std::optional<NumberArray> parse_literal_table(std::string_view text, const World& world,
                                               const char* key) {
  const std::string_view content = without_remarks(text);
  const bool is_call = content.starts_with("array(") || content.starts_with("defaultdict(") ||
                       content.starts_with("tensor(");
  const bool is_list = content.starts_with('[') && trim(content, " \t\r\n`").ends_with(']');
  if (!content.starts_with('{') && !content.starts_with("[[") && !is_list && !is_call)
    return std::nullopt;
  const Literal whole = parse_literal(text);
  const Literal* part = whole.find(key);
  // A state may have that name too.
  const auto& names = world.state_names;
  const bool is_entry =
      part != nullptr && std::find(names.begin(), names.end(), key) == names.end();
  if (is_entry && whole.find("world") != nullptr && part->kind != Kind::kList) {
    throw InputError(fmt::format("its {} is not a table", key));
  }
  return LiteralTable(text, world, key == std::string_view("policy"))
      .read(is_entry ? *part : whole);
}

}  // namespace qtab
