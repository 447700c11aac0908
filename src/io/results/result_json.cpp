#include "qtab/io/results/result_json.h"

#include <nlohmann/json.hpp>
#include <numeric>

#include "io/codecs/number_text.h"

namespace qtab {
namespace {

using Document = nlohmann::ordered_json;

Document document_of(const Settings& settings) {
  Document document = Document::object();
  for (const Setting* setting : settings_of({&settings, 1})) {
    std::visit(
        [&]<class Value>(const Value& value) {
          document[setting->name] = nullptr;
          if constexpr (!std::is_same_v<Value, std::monostate>) document[setting->name] = value;
        },
        setting->get(settings));
  }
  return document;
}

Document document_of(const World* world) {
  if (world == nullptr) return nullptr;
  Document options = Document::object();
  for (const auto& [key, value] : world->options) options[key] = value;
  Document document = {{"name", world->name},
                       {"options", options},
                       {"states", world->model.states()},
                       {"actions", world->model.actions()}};
  if (world->random) document["random"] = true;
  if (!world->notes.empty()) document["notes"] = world->notes;
  if (world->logged_steps > 0) document["logged_steps"] = world->logged_steps;
  return document;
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
    document[key == "greedy" && assessment.kind == std::string_view("random") ? "random" : key] =
        value;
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

/// Writes a document, and then its tables, which as part of it would take ten times their memory.
class JsonStream {
 public:
  JsonStream(const Document& document, const JsonOutput& output)
      : output_(output), text_(document.dump(-1, ' ', false, Document::error_handler_t::replace)) {
    text_.pop_back();
  }

  /// Nested lists of this shape, unless they are empty. `item(i)` is the number at each place.
  void add(const char* key, const std::vector<std::size_t>& shape, const auto& item) {
    std::vector<std::size_t> sizes(shape.size());
    std::partial_sum(shape.rbegin(), shape.rend(), sizes.begin(), std::multiplies());
    if (output_.brief || sizes.back() == 0) return;
    text_ += std::string(",\"") + key + "\":";
    for (std::size_t i = 0; i < sizes.back(); ++i) {
      if (i > 0) text_ += ',';
      for (const std::size_t size : sizes) text_.append(i % size == 0 ? 1 : 0, '[');
      append(item(i));
      for (const std::size_t size : sizes) text_.append((i + 1) % size == 0 ? 1 : 0, ']');
      if (text_.size() > 1 << 16) output_.sink(std::exchange(text_, {}));
    }
  }

  void add(const char* key, const auto& items) {
    add(key, {std::size(items)}, [&](std::size_t i) { return items[i]; });
  }

  void add_table(std::span<const double> q, std::span<const Action> policy) {
    if (!q.empty())
      add("q", {policy.size(), q.size() / policy.size()}, [&](std::size_t i) { return q[i]; });
    add("policy", policy);
  }

  void add_labels(const World* world) {
    if (world == nullptr || !world->labelled) return;
    add("state_names", world->state_names);
    add("action_names", world->action_names);
  }

  void finish() { output_.sink(text_ + "}\n"); }

 private:
  void append(double number) { append_number(text_, number, "null"); }
  void append(Action action) { text_ += action == kNoAction ? "null" : std::to_string(action); }
  void append(const std::string& name) {
    text_ += Document(name).dump(-1, ' ', false, Document::error_handler_t::replace);
  }

  const JsonOutput& output_;
  std::string text_;
};

void write_document(const Document& document, const JsonOutput& output,
                    const World* world = nullptr, std::span<const double> q = {},
                    std::span<const Action> policy = {}, std::span<const double> values = {}) {
  JsonStream stream(document, output);
  stream.add("values", values);
  stream.add_table(q, policy);
  stream.add_labels(world);
  stream.finish();
}

Document interval_document(const Estimate& value) {
  if (std::isnan(value.mean)) return nullptr;
  return {{"mean", value.mean}, {"low", value.low}, {"high", value.high}};
}

Document run_document(const Run& run, const Reading& reading) {
  Document document = {{"world", document_of(run.world.get())},
                       {"settings", document_of(run.settings)}};
  add_figures(document, reading, false);
  return document;
}

Document settings_document(const World& world, const Settings& settings) {
  return {{"world", document_of(&world)},
          {"settings", {{"gamma", settings.gamma}, {"max_steps", settings.max_steps.value()}}}};
}

}  // namespace

void write_training_json(const Run& run, const Training& training, const Assessment& assessment,
                         const JsonOutput& output) {
  Document document = run_document(run, training.reading);
  document["seconds"] = training.seconds;
  add_assessment(document, training.reading, assessment);
  write_document(document, output, run.world.get(), run.q(), assessment.policy);
}

void write_solution_json(const World& world, const Settings& settings, const ExactAnswer& answer,
                         const std::vector<Warning>& warnings, const Appraisal* appraisal,
                         const JsonOutput& output) {
  Document document = settings_document(world, settings);
  if (appraisal != nullptr) {
    document["settings"]["caution"] = appraisal->caution;
    document["estimate"] = interval_document(appraisal->estimate);
    document["logged"] = interval_document(appraisal->logged);
  }
  document["seconds"] = answer.seconds;
  document["optimal"] = document_of(answer.optimal);
  Document figures;
  add_figures(figures, {.greedy = answer.optimal.policy}, true);
  document["greedy"] = figures["greedy"];
  document["warnings"] = document_of(warnings);
  write_document(document, output, &world, answer.solution.q, answer.solution.policy,
                 optimal_values(answer.solution));
}

void write_evaluation_json(const World& world, const Settings& settings, std::span<const double> q,
                           const Assessment& assessment, std::span<const double> values,
                           const JsonOutput& output) {
  Document document = settings_document(world, settings);
  add_assessment(document, {}, assessment);
  write_document(document, output, &world, q, assessment.policy, values);
}

void write_valuation_json(const World& world, const Valuation& valuation,
                          const Comparison* comparison, const JsonOutput& output) {
  const Model& model = world.model;
  const Objective& objective = valuation.objective;
  Document document = {
      {"world", document_of(&world)},
      {"settings",
       {{"gamma", objective.discount()},
        {"horizon", objective.horizon ? Document(*objective.horizon) : Document()},
        {"average", objective.average}}},
      {"optimal", {{"value", comparison != nullptr ? comparison->optimum : valuation.value}}},
      {valuation.policy.random() ? "random" : "greedy", {{"value", valuation.value}}}};
  if (objective.average) document["gain"] = valuation.value;
  if (comparison != nullptr) {
    document["gap"] = comparison->gap;
    document["verdict"] = name_of(comparison->verdict);
  } else if (world.logged_steps > 0) {
    document["estimate"] = document["logged"] = nullptr;
  }
  document["warnings"] = document_of(diagnose_valuation(world, comparison));
  JsonStream stream(document, output);
  stream.add("values", std::span(valuation.values).first(model.states()));
  stream.add("gains", valuation.gains);
  const std::vector<Action>& policy = valuation.policy.actions;
  std::vector<std::size_t> shape = {policy.empty() ? 0 : model.states()};
  if (objective.horizon && (comparison == nullptr || policy.size() > model.states()))
    shape.insert(shape.begin(), *objective.horizon);
  stream.add("policy", shape, [&](std::size_t i) { return policy[i]; });
  shape.push_back(comparison == nullptr ? model.actions() : 0);
  std::vector<double> q;
  stream.add("q", shape, [&](std::size_t i) {
    if (i % model.pairs() == 0) q = action_values(model, valuation, i / model.pairs());
    return q[i % model.pairs()];
  });
  stream.add_labels(&world);
  stream.finish();
}

void write_agent_json(const Run& run, const Assessment* assessment, std::optional<State> state,
                      const JsonOutput& output) {
  Document document = run_document(run, run.reading());
  if (assessment != nullptr) add_assessment(document, run.reading(), *assessment);
  if (state) document["state"] = state_document(run, assessment, *state);
  JsonStream stream(document, output);
  stream.add_table(run.q(), run.policy());
  stream.add_labels(run.world.get());
  stream.add("state_names", run.state_names);
  stream.finish();
}

void write_sweep_json(const World* world, const Sweep& sweep, const JsonOutput& output) {
  // Where the cells' optima differ, each cell has its own and the sweep has none.
  Optimum shared = sweep.cells.front().optimal;
  Document cells = Document::array();
  for (const CellSummary& cell : sweep.cells) {
    cells.push_back(document_of(cell, sweep.plan));
    if (!sweep.plan.worlds.empty()) {
      cells.back()["world"] =
          document_of(sweep.plan.worlds[sweep.plan.world_of(cells.size() - 1)].get());
    }
    if (cell.optimal.value != shared.value) shared.value = kUnknown;
    if (cell.optimal.episode_return != shared.episode_return) shared.episode_return = kUnknown;
  }
  Document document = {
      {"world", document_of(sweep.plan.worlds.empty() ? world : nullptr)},
      {"steps", sweep.steps},
      {"seconds", sweep.seconds},
      {"earlier_runs", sweep.earlier_runs},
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
