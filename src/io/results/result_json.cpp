#include "qtab/io/results/result_json.h"

#include <nlohmann/json.hpp>

#include "io/codecs/number_text.h"

namespace qtab {
namespace {

using Document = nlohmann::ordered_json;

Document document_of(const Settings& settings) {
  Document document = Document::object();
  for (const Setting& setting : all_settings()) {
    std::visit(
        [&]<class Value>(const Value& value) {
          document[setting.name] = nullptr;
          if constexpr (!std::is_same_v<Value, std::monostate>) document[setting.name] = value;
        },
        setting.get(settings));
  }
  return document;
}

Document document_of(const World* world) {
  if (world == nullptr) return nullptr;
  Document options = Document::object();
  for (const auto& [key, value] : world->options) options[key] = value;
  return {{"name", world->name},
          {"options", options},
          {"states", world->model.states()},
          {"actions", world->model.actions()}};
}

Document document_of(const Optimum& optimal) {
  return {{"value", optimal.value}, {"return", optimal.episode_return}};
}

/// Where a figure goes in a run's or a cell's document.
Document& entry_of(Document& document, const FigureInfo& info) {
  Document& group = info.group().empty() ? document : document[std::string(info.group())];
  return group[std::string(info.key())];
}

/// One run's figures: those of its policy, or the rest.
void add_figures(Document& document, const Reading& reading, bool of_the_policy) {
  for (const Figure figure : kRunFigures) {
    const FigureInfo& info = kFigures[figure];
    if (info.of_the_policy() != of_the_policy) continue;
    const double value = info.take(reading);
    const bool whole = info.unit == FigureInfo::kCount && std::isfinite(value);
    entry_of(document, info) =
        whole ? Document(static_cast<std::uint64_t>(value)) : Document(value);
  }
}

Document document_of(const std::vector<Warning>& warnings) {
  Document list = Document::array();
  for (const Warning& warning : warnings) {
    Document advice = Document::object();
    for (const auto& [name, value] : warning.advice) advice[name] = value;
    list.push_back(
        {{"code", warning.code}, {"message", warning.spelled(as_flag)}, {"advice", advice}});
  }
  return list;
}

Document document_of(const Estimate& estimate) {
  return {{"mean", estimate.mean},
          {"low", estimate.low},
          {"high", estimate.high},
          {"null_runs", estimate.null_runs}};
}

Document document_of(const CellSummary& cell, const SweepPlan& plan) {
  Document document = {{"settings", document_of(cell.settings)}, {"runs", cell.runs}};
  for (const Figure figure : kRunFigures) {
    entry_of(document, kFigures[figure]) = document_of(cell.figures[figure]);
  }
  document["optimal"] = document_of(cell.optimal);
  document["failed"] = document_of(cell.failed);
  document["worst_seed"] = cell.worst_seed;
  if (cell.curve.empty()) return document;
  document["steps_to_gap"] = {{"lower_quartile", cell.steps_to_gap.lower_quartile},
                              {"median", cell.steps_to_gap.median},
                              {"upper_quartile", cell.steps_to_gap.upper_quartile}};
  Document& curve = document["curve"];
  for (const CurvePoint& point : cell.curve) {
    curve.push_back({{cell.settings.episodes ? "episode" : "step", point.at}});
    for (const Figure figure : kCurveFigures) {
      if (figure == kWatched && !plan.watched) continue;
      curve.back()[std::string(kFigures[figure].key())] = document_of(point[figure]);
    }
  }
  return document;
}

Document state_document(const Run& run, const Assessment* assessment, State state) {
  Document actions = Document::array();
  for (Action action = 0; action < static_cast<Action>(run.state.table.actions()); ++action) {
    const std::size_t pair = run.state.table.pair(state, action);
    if (run.q()[pair] == kForbidden) continue;
    actions.push_back({{"action", action},
                       {"learned", run.q()[pair]},
                       {"visits", static_cast<std::uint64_t>(run.state.visits[pair])}});
    if (assessment == nullptr) continue;
    const auto& exact = assessment->solution.q;
    actions.back()["exact"] = exact.empty() ? kUnknown : exact[pair];
    for (const Outcome outcome : run.world->model.outcomes(pair)) {
      const Effect& effect = run.world->model.effect(outcome);
      actions.back()["outcomes"].push_back(
          {effect.probability, outcome.next, effect.reward, effect.terminated});
    }
  }
  return {{"state", state}, {"actions", actions}};
}

void add_assessment(Document& document, const Reading& reading, const Assessment& assessment) {
  Document figures;
  add_figures(figures, judged(reading, assessment), true);
  for (auto& [key, value] : figures.items()) {
    document[key == "greedy" && assessment.policy.empty() ? "random" : key] = value;
  }
  document["optimal"] = document_of(assessment.optimal);
  document["verdict"] = name_of(assessment.verdict);
  const auto count = [](std::optional<std::size_t> known) {
    return known ? Document(*known) : Document();
  };
  const auto& [reachable, best, unvisited] = assessment.agreement;
  document["agreement"] = {
      {"reachable", reachable}, {"best", count(best)}, {"unvisited", count(unvisited)}};
  document["warnings"] = document_of(assessment.warnings);
}

/// The table is streamed, since as a document it would take ten times its own memory.
void write_document(const Document& document, const JsonOutput& output,
                    std::span<const double> q = {}, std::span<const Action> policy = {},
                    std::span<const double> values = {}) {
  std::string text = document.dump(-1, ' ', false, Document::error_handler_t::replace);
  if (!values.empty() && !output.brief) {
    text.back() = ',';
    text += "\"values\":[";
    for (const double value : values) {
      append_number(text, value, "null");
      text += ',';
    }
    text.back() = ']';
    text += '}';
  }
  if (!q.empty() && !output.brief) {
    text.back() = ',';
    text += "\"q\":[";
    const std::size_t actions = q.size() / policy.size();
    for (std::size_t pair = 0; pair < q.size(); ++pair) {
      text += pair == 0 ? "[" : pair % actions == 0 ? "],[" : ",";
      append_number(text, q[pair], "null");
      if (text.size() > 1 << 16) output.sink(std::exchange(text, {}));
    }
    text += "]],\"policy\":[";
    for (const Action action : policy) {
      text += action == kNoAction ? "null" : std::to_string(action);
      text += ',';
    }
    text.back() = ']';
    text += '}';
  }
  output.sink(text + '\n');
}

Document run_document(const Run& run, const Reading& reading) {
  Document document = {{"world", document_of(run.world.get())},
                       {"settings", document_of(run.settings)}};
  add_figures(document, reading, false);
  return document;
}

Document horizon_document(const World& world, const Settings& settings) {
  return {{"world", document_of(&world)},
          {"settings", {{"gamma", settings.gamma}, {"max_steps", settings.max_steps.value()}}}};
}

}  // namespace

void write_training_json(const Run& run, const Training& training, const Assessment& assessment,
                         const JsonOutput& output) {
  Document document = run_document(run, training.reading);
  document["seconds"] = training.seconds;
  add_assessment(document, training.reading, assessment);
  write_document(document, output, run.q(), assessment.policy);
}

void write_solution_json(const World& world, const Settings& settings, const ExactAnswer& answer,
                         const std::vector<Warning>& warnings, const JsonOutput& output) {
  Document document = horizon_document(world, settings);
  document["seconds"] = answer.seconds;
  document["optimal"] = document_of(answer.optimal);
  Document figures;
  add_figures(figures, {.greedy = answer.optimal.policy}, true);
  document["greedy"] = figures["greedy"];
  document["warnings"] = document_of(warnings);
  write_document(document, output, answer.solution.q, answer.solution.policy,
                 optimal_values(answer.solution));
}

void write_evaluation_json(const World& world, const Settings& settings, std::span<const double> q,
                           const Assessment& assessment, const Effort& effort,
                           const JsonOutput& output) {
  Document document = horizon_document(world, settings);
  add_assessment(document, {}, assessment);
  const auto values = output.brief
                          ? std::vector<double>()
                          : Judge(world.model).values(assessment.policy, settings.gamma, effort);
  write_document(document, output, q, assessment.policy, values);
}

void write_agent_json(const Run& run, const Assessment* assessment, std::optional<State> state,
                      const JsonOutput& output) {
  Document document = run_document(run, run.reading());
  if (assessment != nullptr) add_assessment(document, run.reading(), *assessment);
  if (state) document["state"] = state_document(run, assessment, *state);
  write_document(document, output, run.q(), run.policy());
}

void write_sweep_json(const World* world, const Sweep& sweep, const JsonOutput& output) {
  // Where the cells' optima differ, each cell has its own and the sweep has none.
  Optimum shared = sweep.cells.front().optimal;
  Document cells = Document::array();
  for (const CellSummary& cell : sweep.cells) {
    cells.push_back(document_of(cell, sweep.plan));
    if (cell.optimal.value != shared.value) shared.value = kUnknown;
    if (cell.optimal.episode_return != shared.episode_return) shared.episode_return = kUnknown;
  }
  Document document = {
      {"world", document_of(world)},
      {"steps", sweep.steps},
      {"seconds", sweep.seconds},
      {"interrupted", sweep.interrupted},
      {"optimal", document_of(shared)},
      {"within", sweep.plan.within},
      {"ranked_by", kFigures[sweep.ranked_by].name},
      {"ranking", sweep.ranking},
      {"leaders", sweep.leaders},
      {"rough_intervals", sweep.has_rough_intervals()},
      {"confirmation", sweep.confirmation ? document_of(*sweep.confirmation, sweep.plan) : nullptr},
      {"warnings", document_of(sweep.warnings)}};
  document["cells"] = std::move(cells);
  write_document(document, output);
}

void write_builtins_json(std::span<const Builtin> worlds, const JsonOutput& output) {
  Document list = Document::array();
  for (const Builtin& builtin : worlds) {
    const World world = builtin.open();
    list.push_back(document_of(&world));
    list.back()["summary"] = builtin.summary;
    for (const WorldOption& option : builtin.options) {
      list.back()["options"][option.name] = {{"default", option.default_value},
                                             {"help", option.help}};
    }
  }
  write_document({{"worlds", list}}, output);
}

}  // namespace qtab
