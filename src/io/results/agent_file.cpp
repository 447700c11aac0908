#include "qtab/io/results/agent_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "io/results/agent_format_1.h"
#include "io/worlds/presentation.h"
#include "io/worlds/world_tensors.h"
#include "qtab/algorithms/registry.h"
#include "qtab/model/errors.h"

namespace qtab {
namespace {

constexpr std::size_t kMaxAgentBytes = std::size_t{32} << 30;
constexpr const char* kAgentFormat = "qtab-agent";
constexpr const char* kAgentExtension = "safetensors";

void add_table(TensorWriter& file, const std::string& name, const Table& table) {
  file.add(name, "F64", table.values(), table.actions());
  file.add(name + ".masked", "F64", table.masked_values(), table.actions());
}

void require(bool holds, const char* what) {
  if (!holds) refuse_damaged(what);
}

bool is_format_1(const TensorReader& file) { return stored_count(file, "format_version") <= 1; }

NamedArrays stored_arrays(const TensorReader& file) {
  if (is_format_1(file)) return arrays_of_format_1(file);
  NamedArrays named;
  for (const auto& [name, dtype] : file.dtypes()) {
    if (name.find('.') == name.npos || name.starts_with("world.") || name.ends_with(".masked")) {
      continue;
    }
    const bool real = dtype == "F64";
    named.arrays[name] = {real, file.items<std::uint64_t>(name, real ? "F64" : "U64")};
  }
  // An array that was lost would otherwise pass for one that an older release did not have.
  require(named.arrays.size() == stored_count(file, "arrays"), "list of arrays");
  return named;
}

Settings stored_settings(const TensorReader& file) {
  Settings settings;
  const auto read = [&](const Setting* setting) {
    const std::string text = file.text("settings." + setting->name);
    if (!text.empty()) setting->set(settings, text);
  };
  read(&find_setting("algorithm"));  // It may bring settings of its own.
  for (const Setting* setting : settings_of({&settings, 1})) read(setting);
  require(settings.max_steps && (settings.episodes || settings.steps), "budget");
  return settings;
}

Table stored_table(const TensorReader& file, const std::string& name, const Run& run) {
  const std::size_t states = stored_count(file, "states");
  const std::size_t actions = stored_count(file, "actions");
  check_size(states, actions);
  auto values = file.items<double>(name, "F64", actions);
  auto masked =
      file.items<double>(name + (is_format_1(file) ? ".shelved" : ".masked"), "F64", actions);
  require(values.size() == states * actions, "table");
  require(masked.empty() || (!run.world && masked.size() == values.size()), "table");
  for (std::size_t pair = 0; pair < values.size(); ++pair) {
    const bool allowed =
        run.world ? !run.world->model.outcomes(pair).empty() : values[pair] != kForbidden;
    require(allowed ? std::isfinite(values[pair]) : values[pair] == kForbidden, "table");
  }
  Table table(actions, std::move(values));
  table.set_masked_values(std::move(masked));
  return table;
}

bool has_value(const Table& table, State state, std::uint64_t action) {
  return state < table.states() && action < table.actions() &&
         table.value(state, static_cast<Action>(action)) != kForbidden;
}

void read_progress(NamedArrays& named, Run& run) {
  const auto stored = named.take<Progress<Scalar>>("progress");
  require(stored.size() == 1, "progress");
  const Progress<Scalar>& progress = run.state.progress = stored[0];
  const RunTotals& totals = progress.totals;
  const Table& table = run.state.table;
  require(progress.state < table.states() && totals.steps <= kMaxCount &&
              totals.episodes <= totals.finished_steps && totals.finished_steps <= totals.steps &&
              progress.epsilon >= 0 && progress.epsilon <= 1 && progress.alpha >= 0 &&
              progress.alpha <= 1,
          "progress");
  require(progress.next_choice == 0 ||
              has_value(table, progress.state, packed_action(progress.next_choice)),
          "next action");
  require(!run.world || totals.steps == 0 ||
              (table.best(progress.state).allowed > 0 &&
               totals.steps - totals.finished_steps < *run.settings.max_steps),
          "progress");
}

void read_arrays(const TensorReader& file, Run& run) {
  const Table& table = run.state.table;
  NamedArrays named = stored_arrays(file);
  named.states = table.states();
  named.has_pair = [&](State state, Action action) { return has_value(table, state, action); };
  read_progress(named, run);
  run.history = {stored_count(file, "history_spacing"), named.take<History::Point>("history")};
  require(run.history.points.size() < History::kMostPoints &&
              run.history.next_episode() > run.totals().episodes,
          "history");
  for (const SurveyFindings& findings : named.take<SurveyFindings>("survey")) {
    require(findings.alpha_visits > 0 && findings.alpha_power > 0 && findings.alpha_power <= 1,
            "survey");
    run.state.survey = findings;
  }
  load_memory(run.state, run.settings.algorithm, named);
  if (named.arrays.empty()) return;
  throw InputError(
      fmt::format("it holds {}, which this qtab does not know: it is damaged, or a "
                  "newer qtab saved it",
                  quote(named.arrays.begin()->first)));
}

void check_format(const TensorHeader& file) {
  if (file.text("format") != kAgentFormat) {
    throw InputError("it is a safetensors file, but qtab did not save it");
  }
  if (const auto version = stored_count(file, "format_version"); version > kAgentFormatVersion) {
    throw InputError(
        fmt::format("its format version is {}, newer than this qtab's {}; upgrade qtab", version,
                    kAgentFormatVersion));
  }
}

Run stored_run(const TensorReader& file) {
  Run run{nullptr, stored_settings(file), {}};
  if (!file.text("world.names_goals").empty() || !file.text("world").empty())
    run.world = std::make_shared<World>(world_from_tensors(file));
  require(!run.world || !run.world->random, "world");
  run.state.table = stored_table(file, "q", run);
  const std::size_t actions = run.state.table.actions();
  run.state.visits = file.items<double>("visits", "F64", actions);
  const auto is_count = [](double visits) { return visits >= 0 && visits <= kMaxCount; };
  require(run.state.visits.size() == run.q().size() &&
              std::all_of(run.state.visits.begin(), run.state.visits.end(), is_count),
          "table of visits");
  run.first_table = file.items<double>("first_table", "F64", actions);
  require(run.first_table.empty()
              ? run.settings.q_init || !run.world
              : !run.settings.q_init && run.first_table.size() == run.q().size(),
          "first value");
  run.spaces = file.text("spaces");
  if (const std::string names = file.long_text("state_names"); !names.empty()) {
    const Json list = Json::parse(names, nullptr, false);
    const auto is_text = [](const Json& name) { return name.is_string(); };
    require(list.is_array() && list.size() <= run.state.table.states() &&
                std::all_of(list.begin(), list.end(), is_text),
            "list of states");
    list.get_to(run.state_names);
  }
  for (std::size_t i = 0; i < traits_of(run.settings.algorithm).estimates; ++i) {
    run.state.estimates.push_back(stored_table(file, fmt::format("estimate{}", i), run));
  }
  read_arrays(file, run);
  return run;
}

/// Does a part of opening an agent, and names the file in any fault.
template <class Part>
std::invoke_result_t<Part> opening(const std::string& name, const Part& part) {
  try {
    return part();
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot open {} as a saved agent: {}", quote(name), error.what()));
  }
}

Contents contents_of(const Run& run) {
  return [&run](const Sink& sink) { write_agent(run, sink); };
}

}  // namespace

void write_agent(const Run& run, const Sink& sink) {
  const RunState& state = run.state;
  const std::size_t actions = state.table.actions();
  TensorWriter file;
  file.metadata = {{"format", kAgentFormat},
                   {"format_version", std::to_string(kAgentFormatVersion)},
                   {"states", std::to_string(state.table.states())},
                   {"actions", std::to_string(actions)},
                   {"history_spacing", std::to_string(run.history.spacing)}};
  for (const auto& [name, text] : assignments_for(run.settings)) {
    file.metadata["settings." + name] = text;
  }
  if (!run.spaces.empty()) file.metadata["spaces"] = run.spaces;
  if (!run.state_names.empty()) file.add_text("state_names", dump_json(run.state_names));
  add_table(file, "q", state.table);
  for (std::size_t i = 0; i < state.estimates.size(); ++i) {
    add_table(file, fmt::format("estimate{}", i), state.estimates[i]);
  }
  file.add("visits", "F64", state.visits, actions);
  file.add("first_table", "F64", run.first_table, actions);
  NamedArrays named;
  named.put("progress", std::span(&state.progress, 1));
  named.put<History::Point>("history", run.history.points);
  if (state.survey) named.put("survey", std::span(&*state.survey, 1));
  save_memory(state, run.settings.algorithm, named);
  std::erase_if(named.arrays, [](const auto& entry) { return entry.second.words.empty(); });
  for (const auto& [name, array] : named.arrays) {
    file.add(name, array.real ? "F64" : "U64", array.words);
  }
  file.metadata["arrays"] = std::to_string(named.arrays.size());
  std::optional<WorldTensors> world;
  if (run.world) world.emplace(*run.world, file);
  file.write(sink);
}

void save_agent(const Run& run, const std::string& path) { write_file(path, contents_of(run)); }

std::string rescue_agent(const Run& run) {
  return write_rescue_file(kAgentExtension, contents_of(run));
}

void save_or_rescue_agent(const Run& run, const std::string& path) {
  write_or_rescue(path, kAgentExtension, contents_of(run));
}

Run parse_agent(std::string_view bytes, const std::string& name) {
  return opening(name, [&] {
    check_format(TensorHeader(bytes));
    return stored_run(TensorReader(bytes));
  });
}

Run load_agent(const std::string& path) {
  InputFile file(path, kMaxAgentBytes);
  const std::string& bytes = file.read_to(TensorHeader::kFirstBytes);
  file.read_to(opening(path, [&] { return TensorHeader::size_from(bytes); }));
  const std::size_t size = opening(path, [&] {
    const TensorHeader header(bytes);
    check_format(header);
    return header.file_size();
  });
  // One byte more shows whether anything follows the agent.
  return parse_agent(file.read_to(size + 1), path);
}

}  // namespace qtab
