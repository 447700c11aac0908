#include "qtab/io/worlds/world_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "io/worlds/presentation.h"
#include "io/worlds/transition_table.h"
#include "qtab/model/builder.h"
#include "worlds/text.h"

namespace qtab {
namespace {

/// Sends `P` to the table and every other key to a tree. The document may also be a bare `P`.
class WorldDocument final : public JsonSink {
 public:
  WorldDocument(TransitionTable& table, Json& rest) : table_(table), tree_(rest) {}

  void open(bool is_object) override {
    if (depth_++ == 0 && !is_object)
      become_bare(false);
    else
      sink().open(is_object);
  }

  void key(const std::string& name) override {
    if (depth_ == 1 && !bare_) {
      if (keys_++ == 0 && parse_index(name)) become_bare(true);
      in_table_ = bare_ || name == "P";
      if (name == "P") {
        tree_.key(name);
        return tree_.scalar(true);
      }
    }
    sink().key(name);
  }

  void scalar(Json&& value) override { sink().scalar(std::move(value)); }

  void close() override {
    if (--depth_ == 0 && !bare_) in_table_ = false;
    sink().close();
  }

  bool is_bare() const { return bare_; }

 private:
  JsonSink& sink() { return in_table_ ? static_cast<JsonSink&>(table_) : tree_; }
  void become_bare(bool is_object) {
    bare_ = in_table_ = true;
    table_.open(is_object);
  }

  TransitionTable& table_;
  JsonTree tree_;
  std::size_t depth_ = 0;
  std::size_t keys_ = 0;
  bool in_table_ = false;
  bool bare_ = false;
};

/// What the optional keys add to the outcomes of `P`.
class OutcomeMarks {
 public:
  OutcomeMarks(const JsonField& document, const TransitionTable& table)
      : table_(table), goal_states_(table.states()) {
    if (document.has("goal_states")) read_goal_states(document["goal_states"]);
    if (document.has("goal_outcomes")) read_goal_outcomes(document["goal_outcomes"]);
    if (document.has("reward_noise")) read_noise(document["reward_noise"]);
  }

  Effect effect(std::size_t index) const {
    const TransitionTable::Entry& entry = table_.entry(index);
    const bool at_goal = entry.next < goal_states_.size() && goal_states_[entry.next];
    const auto noise = noise_.find(index);
    return {entry.probability, entry.reward, entry.terminated,
            (at_goal && entry.terminated) || goal_entries_.contains(index),
            noise != noise_.end() ? noise->second : common_noise_};
  }

 private:
  void read_goal_states(const JsonField& list) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      goal_states_[list[i].integer(0, table_.states() - 1)] = true;
    }
  }

  void read_goal_outcomes(const JsonField& list) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      goal_entries_.insert(entry_named(list[i].expect_size(3, "state, action, position")));
    }
  }

  void read_noise(const JsonField& field) {
    if (field.is_number()) {
      common_noise_ = field.number();
      return;
    }
    for (std::size_t i = 0; i < field.size(); ++i) {
      const JsonField item = field[i].expect_size(4, "state, action, position, deviation");
      noise_[entry_named(item)] = item[3].number();
    }
  }

  std::size_t entry_named(const JsonField& item) const {
    using Key = std::pair<std::int64_t, std::int64_t>;
    const Key wanted(item[0].integer(0, table_.states() - 1), item[1].integer(0, kMaxActions - 1));
    const auto& pairs = table_.pairs();
    const auto pair = std::partition_point(pairs.begin(), pairs.end(), [&](const auto& candidate) {
      return Key(candidate.state, candidate.action) < wanted;
    });
    if (pair == pairs.end() || Key(pair->state, pair->action) != wanted || pair->count == 0) {
      item[1].refuse("an action that the state allows");
    }
    return pair->first + item[2].integer(0, pair->count - 1);
  }

  const TransitionTable& table_;
  std::vector<bool> goal_states_;
  std::unordered_set<std::size_t> goal_entries_;
  std::unordered_map<std::size_t, double> noise_;
  double common_noise_ = 0;
};

std::size_t count_actions(const JsonField& document, const TransitionTable& table) {
  if (document.has("n_actions")) return document["n_actions"].integer(table.actions(), kMaxActions);
  if (!document.has("action_names")) return table.actions();
  return std::max(table.actions(), document["action_names"].size());
}

// A few bytes with one huge key would otherwise claim gigabytes.
void check_density(std::size_t states, std::size_t actions, std::size_t listed) {
  if (states * actions > std::max(std::size_t{1} << 24, 1000 * listed)) {
    throw InputError(fmt::format(
        "P has {} states and {} actions but lists only {} pairs; number them from 0 without gaps",
        states, actions, listed));
  }
}

Model build_listed_model(const JsonField& document, const TransitionTable& table) {
  const std::size_t actions = count_actions(document, table);
  check_density(table.states(), actions, table.pairs().size());
  ModelBuilder builder(table.states(), actions);
  builder.reserve(table.entries());
  const OutcomeMarks marks(document, table);
  for (const TransitionTable::Pair& pair : table.pairs()) {
    for (std::size_t index = pair.first; index < pair.first + pair.count; ++index) {
      builder.add(pair.state, pair.action, table.entry(index).next, marks.effect(index));
    }
  }
  if (document.has("initial_state_distrib")) {
    const JsonField starts =
        document["initial_state_distrib"].expect_size(table.states(), "one a state");
    for (std::size_t state = 0; state < table.states(); ++state) {
      builder.add_start(state, starts[state].number());
    }
  }
  if (document.has("max_episode_steps")) {
    builder.set_step_limit(document["max_episode_steps"].integer(1, kMaxCount));
  }
  if (document.has("goal_states")) builder.name_goals();
  return std::move(builder).build();
}

void read_log(const JsonField& document, World& world) {
  const JsonField steps = document["log"];
  std::vector<double> fields;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const JsonField step =
        steps[i].expect_size(kStepFields, "state, action, reward, next, terminated");
    for (std::size_t field = 0; field < kStepFields; ++field)
      fields.push_back(step[field].number());
  }
  restore_log(world, fields,
              document.has("starts_seen") ? document["starts_seen"].integer(0, kMaxCount) : 0);
}

}  // namespace

World parse_json_world(std::string_view text, const std::string& name) {
  try {
    TransitionTable table;
    Json rest = Json::object();
    WorldDocument sink(table, rest);
    stream_json(text_of(text), sink);

    const JsonField document(rest, "");
    std::vector<std::string> keys = looks_keys();
    keys.insert(keys.end(),
                {"P", "initial_state_distrib", "max_episode_steps", "n_actions", "goal_states",
                 "goal_outcomes", "reward_noise", "description", "log", "starts_seen"});
    document.allow_keys(keys);
    if (!sink.is_bare() && !document.has("P")) throw InputError("P, the transitions, is missing");
    World world{.name = name, .model = build_listed_model(document, table)};
    read_looks(document, world);
    if (document.has("log")) read_log(document, world);
    return world;
  } catch (const InputError& error) {
    refuse_in(name, error);
  }
}

}  // namespace qtab
