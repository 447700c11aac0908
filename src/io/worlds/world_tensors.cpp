#include "io/worlds/world_tensors.h"

#include <algorithm>

#include "io/worlds/presentation.h"
#include "qtab/io/results/agent_file.h"
#include "qtab/io/worlds/world_json.h"
#include "qtab/model/builder.h"
#include "qtab/model/errors.h"

namespace qtab {

std::uint64_t stored_count(const TensorHeader& file, const std::string& key) {
  return parse_count("its " + key, file.text(key), 0, kMaxCount);
}

WorldTensors::WorldTensors(const World& world, TensorWriter& file) {
  const Model& model = world.model;
  for (const Effect& effect : model.effects()) {
    effects_.push_back({effect.probability, effect.reward, effect.terminated ? 1.0 : 0.0,
                        effect.goal ? 1.0 : 0.0, effect.noise});
  }
  for (const Start& start : model.starts()) {
    starts_.push_back({static_cast<double>(start.state), start.probability});
  }
  file.add("world.offsets", "U32", model.offsets());
  file.add("world.outcomes", "U32", model.outcomes());
  file.add("world.effects", "F64", effects_);
  file.add("world.starts", "F64", starts_);
  file.metadata["states"] = std::to_string(model.states());
  file.metadata["actions"] = std::to_string(model.actions());
  file.add_text("world", presentation_json(world));
  if (world.log) {
    for (const LoggedStep& step : world.log->steps) steps_.push_back(fields_of(step));
    file.add("world.log", "F64", steps_);
    file.metadata["world.starts_seen"] = std::to_string(world.log->starts_seen);
  }
  if (world.random) file.metadata["world.random"] = "1";
  file.metadata["world.step_limit"] = std::to_string(model.own_step_limit().value_or(0));
  file.metadata["world.names_goals"] = model.names_goals() ? "1" : "0";
}

World world_from_tensors(const TensorReader& file) {
  const std::size_t states = stored_count(file, "states");
  const std::size_t actions = stored_count(file, "actions");
  const auto offsets = file.items<std::uint32_t>("world.offsets", "U32");
  const auto outcomes = file.items<Outcome>("world.outcomes", "U32");
  const auto effects = file.items<std::array<double, 5>>("world.effects", "F64");
  check_size(states, actions);
  const auto unknown_effect = [&](Outcome outcome) { return outcome.effect >= effects.size(); };
  if (offsets.size() != states * actions + 1 || !std::is_sorted(offsets.begin(), offsets.end()) ||
      offsets.back() != outcomes.size() ||
      std::any_of(outcomes.begin(), outcomes.end(), unknown_effect)) {
    throw InputError("its world's tensors do not fit together");
  }
  ModelBuilder builder(states, actions);
  builder.reserve(outcomes.size());
  for (std::size_t pair = 0; pair + 1 < offsets.size(); ++pair) {
    for (std::size_t i = offsets[pair]; i < offsets[pair + 1]; ++i) {
      const auto [probability, reward, terminated, goal, noise] = effects[outcomes[i].effect];
      builder.add(pair / actions, static_cast<Action>(pair % actions), outcomes[i].next,
                  {probability, reward, terminated != 0, goal != 0, noise});
    }
  }
  for (const auto [state, probability] : file.items<std::array<double, 2>>("world.starts", "F64")) {
    builder.add_start(state >= 0 && state < kMaxStates ? std::int64_t(state) : -1, probability);
  }
  if (const auto limit = stored_count(file, "world.step_limit")) builder.set_step_limit(limit);
  if (stored_count(file, "world.names_goals") != 0) builder.name_goals();
  World world{"", std::move(builder).build()};
  read_presentation(file.long_text("world"), world);
  world.random = file.text("world.random") == "1";
  if (const auto steps = file.items<double>("world.log", "F64", kStepFields); !steps.empty()) {
    restore_log(world, steps, stored_count(file, "world.starts_seen"));
  }
  return world;
}

void write_world(const World& world, const Sink& sink) {
  TensorWriter file;
  const WorldTensors tensors(world, file);
  file.write(sink);
}

World parse_world(std::string_view bytes) { return world_from_tensors(TensorReader(bytes)); }

}  // namespace qtab
