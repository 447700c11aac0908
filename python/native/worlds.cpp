#include <nanobind/stl/tuple.h>

#include <algorithm>

#include "bindings.h"
#include "labels.h"
#include "qtab/io/results/action_labels.h"
#include "qtab/io/results/agent_file.h"
#include "qtab/io/results/policy_file.h"
#include "qtab/io/worlds/open_world.h"
#include "qtab/io/worlds/world_csv.h"
#include "qtab/io/worlds/world_json.h"
#include "qtab/model/from_data.h"
#include "qtab/offline/caution.h"
#include "qtab/view/policy_text.h"

namespace qtab::python {
namespace {

using Numbers = Column<std::int64_t>;
using SparseRows = std::tuple<Numbers, Numbers, Column<double>, Column<double>>;

/// The Python side has checked that the columns are equally long.
struct Moves {
  Moves(const Numbers& states, const Numbers& actions, const Numbers& next_states,
        const Column<double>& probabilities, const Column<double>& rewards,
        const Column<bool>& terminated, const Column<bool>& goals, const Column<double>& noise) {
    rows.reserve(states.size());
    for (std::size_t i = 0; i < states.size(); ++i) {
      rows.push_back({states(i),
                      actions(i),
                      next_states(i),
                      {probabilities(i), rewards(i), terminated(i), goals(i), noise(i)}});
    }
  }

  std::vector<MoveRow> rows;
};

nb::list outcomes_of(const World& world, State state, Action action) {
  const Model& model = world.model;
  if (state >= model.states() || static_cast<std::size_t>(action) >= model.actions()) {
    throw nb::index_error("no such state and action");
  }
  nb::list list;
  for (const Outcome outcome : model.outcomes(state, action)) {
    const Effect& effect = model.effect(outcome);
    list.append(nb::make_tuple(effect.probability, outcome.next, effect.reward, effect.terminated,
                               effect.goal, effect.noise));
  }
  return list;
}

nb::object allowed_pairs(const World& world) {
  std::vector<std::int8_t> allowed(world.model.pairs());
  for (std::size_t pair = 0; pair < allowed.size(); ++pair) {
    allowed[pair] = world.model.outcomes(pair).empty() ? 0 : 1;
  }
  return array_of(std::move(allowed), world.model.actions());
}

nb::object start_probabilities(const World& world) {
  std::vector<double> probabilities(world.model.states());
  for (const Start& start : world.model.starts()) probabilities[start.state] = start.probability;
  return array_of(std::move(probabilities));
}

double lowest_reward(const World& world) {
  double lowest = kMaxMagnitude;
  for (const Effect& effect : world.model.effects()) lowest = std::min(lowest, effect.reward);
  return lowest;
}

World limited_to(World world, std::optional<std::uint64_t> steps) {
  if (steps.value_or(default_step_limit(world.model.states())) == step_limit(world.model))
    return world;
  // Its name would open another world.
  world.name += " with another step limit";
  world.model = with_step_limit(world.model, steps);
  return world;
}

/// The Python side has checked that the columns are equally long, though `episodes` may be empty.
std::pair<World, std::size_t> world_from_log(const ModelFrame& frame, const Numbers& states,
                                             const Numbers& actions, const Numbers& next_states,
                                             const Column<double>& rewards,
                                             const Column<bool>& terminated,
                                             const Column<bool>& truncated,
                                             const Numbers& episodes) {
  const auto narrow = [](std::int64_t number) {
    return static_cast<std::int32_t>(std::clamp<std::int64_t>(number, INT32_MIN, INT32_MAX));
  };
  Log log{{}, {episodes.data(), episodes.data() + episodes.size()}};
  log.steps.reserve(states.size());
  for (std::size_t i = 0; i < states.size(); ++i) {
    log.steps.push_back({State(narrow(states(i))), narrow(actions(i)),
                         State(narrow(next_states(i))), terminated(i), truncated(i), rewards(i)});
  }
  std::size_t dead_ends = 0;
  World world = world_of_log("log", frame, std::move(log), &dead_ends);
  return {std::move(world), dead_ends};
}

/// Rows of the state, action, next state, probability, reward, terminated, goal and noise.
nb::object outcome_rows(const World& world) {
  const Model& model = world.model;
  std::vector<double> rows;
  rows.reserve(8 * model.outcomes().size());
  for (State state = 0; state < model.states(); ++state) {
    for (Action action = 0; action < static_cast<Action>(model.actions()); ++action) {
      for (const Outcome outcome : model.outcomes(state, action)) {
        const auto& [probability, reward, terminated, goal, noise] = model.effect(outcome);
        rows.insert(rows.end(), {double(state), double(action), double(outcome.next), probability,
                                 reward, terminated ? 1.0 : 0.0, goal ? 1.0 : 0.0, noise});
      }
    }
  }
  return array_of(std::move(rows), 8);
}

nb::list texts_of(const std::vector<std::string>& names) {
  nb::list list;
  for (const std::string& name : names)
    list.append(nb::steal(PyUnicode_DecodeUTF8(name.data(), std::ssize(name), "replace")));
  return list;
}

void bind_makers(nb::module_& module) {
  nb::class_<Moves>(module, "Moves")
      .def(nb::init<Numbers, Numbers, Numbers, Column<double>, Column<double>, Column<bool>,
                    Column<bool>, Column<double>>());
  nb::class_<ModelFrame>(module, "Frame")
      .def(
          "__init__",
          [](ModelFrame* frame, std::size_t states, std::size_t actions,
             const Column<double>& starts, std::optional<std::uint64_t> limit, bool names_goals) {
            const auto shares = span_of(starts);
            new (frame)
                ModelFrame{states, actions, {shares.begin(), shares.end()}, limit, names_goals};
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("open_world", open_world, WithoutGil());
  module.def(
      "varied",
      [](const World& world, const VariedOptions& varied) {
        return open_worlds(world.name, world.options, varied);
      },
      WithoutGil());
  module.def(
      "world_from_moves",
      [](const std::string& name, const ModelFrame& frame, Moves& moves) {
        return World{name, model_from_moves(frame, std::move(moves.rows))};
      },
      WithoutGil());
  module.def(
      "world_from_matrices",
      [](const ModelFrame& frame, const std::vector<SparseRows>& given, const Column<bool>& ends,
         const Column<bool>& goals) {
        std::vector<ActionMatrix> matrices;
        matrices.reserve(given.size());
        for (const auto& [starts, next, chances, rewards] : given) {
          matrices.push_back({span_of(starts), span_of(next), span_of(chances), span_of(rewards)});
        }
        return World{"arrays", model_from_matrices(frame, matrices, span_of(ends), span_of(goals))};
      },
      WithoutGil());
  module.def("world_from_log", world_from_log, WithoutGil());
  module.def("step_columns", [](const std::vector<std::string>& header) {
    const StepColumns columns(header);
    columns.check();
    nb::dict places;
    for (std::size_t name = 0; name < columns.places.size(); ++name) {
      if (const auto place = columns.places[name]) places[StepColumns::kNames[name]] = *place;
    }
    return places;
  });
  module.def("parse_world", [](const nb::bytes& bytes) {
    const std::string_view content = view_of(bytes);
    const nb::gil_scoped_release released;
    return parse_world(content);
  });
}

}  // namespace

void bind_worlds(nb::module_& module) {
  nb::class_<Outline>(module, "Outline")
      .def(
          "__init__",
          [](Outline* outline, std::size_t states, std::size_t actions,
             std::optional<double> most_reward, std::optional<std::uint64_t> step_limit,
             bool paid_once, bool grows) {
            new (outline) Outline{states, actions, {}, step_limit};
            outline->grows = grows;
            if (most_reward) outline->rewards = {paid_once ? 0 : *most_reward, *most_reward};
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg());
  nb::class_<World>(module, "World")
      .def_prop_ro("name", [](const World& world) { return printable(world.name); })
      .def_prop_ro("states", [](const World& world) { return world.model.states(); })
      .def_prop_ro("actions", [](const World& world) { return world.model.actions(); })
      .def_prop_ro("own_step_limit", [](const World& w) { return w.model.own_step_limit(); })
      .def_prop_ro("step_limit", [](const World& world) { return step_limit(world.model); })
      .def_prop_ro("names_goals", [](const World& world) { return world.model.names_goals(); })
      .def_ro("labelled", &World::labelled)
      .def_prop_ro("names_states", [](const World& world) { return !world.state_names.empty(); })
      .def_prop_ro("names_actions", [](const World& world) { return !world.action_names.empty(); })
      .def_prop_ro("has_map", [](const World& world) { return world.grid || world.is_taxi; })
      .def_prop_ro("has_log", [](const World& world) { return world.log != nullptr; })
      .def("state_names", [](const World& world) { return texts_of(world.state_names); })
      .def("action_names", [](const World& world) { return texts_of(world.action_names); })
      .def("label", label)
      .def_rw("logged_steps", &World::logged_steps)
      .def("listed_actions",
           [](const World& world, std::vector<double> entries) {
             settle_listed_actions(world, entries);
             return array_of(std::move(entries));
           })
      .def("counts",
           [](const World& world) {
             return world.log
                        ? array_of(pair_counts(*world.log, world.model), world.model.actions())
                        : nb::none();
           })
      .def("reachable",
           [](const World& world) {
             const std::vector<bool> reachable = reachable_states(world.model);
             return array_of(std::vector<std::int8_t>(reachable.begin(), reachable.end()));
           })
      .def("outcome_rows", outcome_rows)
      .def("outline", [](const World& world) { return outline_of(world.model); })
      .def("outcomes", outcomes_of)
      .def("match_actions",
           [](const World& world, const std::vector<std::string>& labels) {
             return match_actions(labels, world);
           })
      .def("header_unmatched",
           [](const World& world, const std::vector<std::string>& labels) {
             return list_of({header_unmatched(labels, world)});
           })
      .def("allowed", allowed_pairs)
      .def("starts", start_probabilities)
      .def("lowest_reward", lowest_reward)
      .def("with_step_limit", limited_to, nb::arg().none(), WithoutGil())
      .def(
          "same_but_for_goals",
          [](const World& a, const World& b) { return same_but_for_goals(a.model, b.model); },
          WithoutGil())
      .def("frame",
           [](const World& world, State state) {
             if (state >= world.model.states()) throw nb::index_error("no such state");
             return fits_a_screen(world) ? frame_text(world, state, {})
                                         : printable(world.state_name(state)) + '\n';
           })
      .def("to_json",
           [](const World& world) {
             return bytes_from([&](const Sink& sink) { export_world(world, sink); });
           })
      .def("opens_by_name", [](const World& world) { return opens_by_name(&world); })
      .def("find_state", &World::find_state)
      .def("find_action", &World::find_action)
      .def("to_bytes", [](const World& world) {
        return bytes_from([&](const Sink& sink) { write_world(world, sink); });
      });
  bind_makers(module);
}

}  // namespace qtab::python
