#include <nanobind/stl/tuple.h>

#include "bindings.h"
#include "blocks.h"
#include "qtab/io/results/result_csv.h"
#include "qtab/io/results/result_json.h"
#include "qtab/view/report.h"
#include "qtab/view/sweep_text.h"

namespace qtab::python {
namespace {

using Axes = std::vector<std::pair<std::string, std::vector<std::string>>>;
using Watched = std::optional<std::pair<State, Action>>;
using Span = std::optional<std::pair<std::uint64_t, std::uint64_t>>;
using Count = std::optional<std::uint64_t>;
/// As much of a plan as carrying out its runs takes.
using PlanState =
    std::tuple<std::vector<Assignments>, std::uint64_t, Span, std::uint64_t, Watched, bool, Count>;

struct SweepResult {
  std::shared_ptr<const World> world;
  Sweep sweep = {};
  std::vector<std::pair<std::uint64_t, FigureValues>> runs = {};

  SweepOptions options(Task& task) {
    return {.stop = &task.stop, .on_run = [this](std::uint64_t index, const FigureValues& figures) {
              runs.emplace_back(index, figures);
            }};
  }
};

SweepPlan make_plan(const Outline& world, const Axes& lists, std::uint64_t runs,
                    const std::optional<std::string>& window, std::uint64_t checkpoints,
                    const Watched& watched, double within, const std::string& rank_by, bool exact,
                    Count eval_episodes) {
  std::vector<Axis> axes;
  axes.reserve(lists.size());
  for (const auto& [name, values] : lists) axes.push_back({name, values});
  SweepPlan plan{.cells = cross_product(axes),
                 .runs = runs,
                 .window = window_from(window),
                 .checkpoints = checkpoints,
                 .within = within,
                 .rank_by = rank_by,
                 .exact = exact,
                 .eval_episodes = eval_episodes};
  if (watched) plan.watched = {watched->first, watched->second};
  return resolve(std::move(plan), world);
}

/// Just the cells that these runs are in, and the first run's index among them.
std::pair<SweepPlan, std::uint64_t> part_of(const SweepPlan& plan, std::uint64_t first,
                                            std::uint64_t count) {
  if (count == 0 || first + count > plan.total_runs()) throw nb::index_error("no such runs");
  const auto cell = [&](std::uint64_t run) { return plan.cells.begin() + run / plan.runs; };
  return {{.cells = {cell(first), cell(first + count - 1) + 1},
           .runs = plan.runs,
           .window = plan.window,
           .checkpoints = plan.checkpoints,
           .watched = plan.watched,
           .exact = plan.exact,
           .eval_episodes = plan.eval_episodes},
          first % plan.runs};
}

PlanState state_of(const SweepPlan& plan) {
  std::vector<Assignments> cells;
  for (const Settings& cell : plan.cells) {
    Assignments& assignments = cells.emplace_back();
    for (const Setting& setting : all_settings()) {
      assignments.emplace_back(setting.name, to_text(setting.get(cell)));
    }
  }
  return {cells,
          plan.runs,
          plan.window ? Span({plan.window->first, plan.window->last}) : Span(),
          plan.checkpoints,
          plan.watched ? Watched({plan.watched->state, plan.watched->action}) : Watched(),
          plan.exact,
          plan.eval_episodes};
}

void restore_plan(SweepPlan& place, const PlanState& state) {
  const auto& [cells, runs, window, checkpoints, watched, exact, eval_episodes] = state;
  SweepPlan plan{.cells = {},
                 .runs = runs,
                 .checkpoints = checkpoints,
                 .exact = exact,
                 .eval_episodes = eval_episodes};
  for (const Assignments& cell : cells) plan.cells.push_back(with_assignments({}, cell));
  if (window) plan.window = {window->first, window->second};
  if (watched) plan.watched = {watched->first, watched->second};
  new (&place) SweepPlan(std::move(plan));
}

SweepResult sweep_here(std::shared_ptr<const World> world, const SweepPlan& plan,
                       std::size_t threads, Task& task) {
  SweepResult result{std::move(world)};
  SweepOptions options = result.options(task);
  options.threads = threads;
  options.on_tick = [&](double share) { task.share_done = share; };
  result.sweep = sweep(*result.world, plan, options);
  return result;
}

/// `blocks_of(plan)` yields the bytes of the plan's results, in order.
SweepResult sweep_through(std::shared_ptr<const World> world, const SweepPlan& plan,
                          const nb::callable& blocks_of, Task& task) {
  const auto runner = [&](const SweepPlan& part, const SweepOptions&, const ResultSink& sink) {
    const nb::gil_scoped_acquire held;
    std::uint64_t next_index = 0;
    const nb::object blocks = blocks_of(SweepPlan(part));
    for (const nb::handle block : blocks) {
      read_results(view_of(nb::cast<nb::bytes>(block)), part, next_index, sink);
    }
  };
  SweepResult result{std::move(world)};
  result.sweep = sweep_with(result.world.get(), plan, runner, result.options(task));
  return result;
}

nb::bytes run_block_here(const World& world, const SweepPlan& plan, std::uint64_t first,
                         std::uint64_t count, std::size_t threads) {
  return bytes_from([&](const Sink& sink) {
    std::string bytes;
    run_block(world.model, plan, first, count, {.threads = threads},
              [&](const RunResult& run) { write_result(run, bytes); });
    sink(bytes);
  });
}

nb::bytes csv_of(const SweepResult& result) {
  return bytes_from([&](const Sink& sink) {
    SweepCsv csv(result.sweep.plan, sink);
    for (const auto& [index, figures] : result.runs) csv.add(index, figures);
  });
}

}  // namespace

void bind_sweeps(nb::module_& module) {
  nb::class_<SweepPlan>(module, "Plan")
      .def_prop_ro("total_runs", &SweepPlan::total_runs)
      .def("part", part_of)
      .def("unused",
           [](const SweepPlan& plan, const std::vector<std::string>& given) {
             return unused_among(given, plan.cells);
           })
      .def("__getstate__", state_of)
      .def("__setstate__", restore_plan);
  using R = SweepResult;
  nb::class_<R>(module, "Sweep")
      .def(
          "warnings",
          [](const R& result, Count env_limit) {
            return list_of(result.sweep.warnings, env_limit);
          },
          nb::arg().none())
      .def("csv", csv_of)
      .def("json",
           [](const R& r) {
             return bytes_from(
                 [&](const Sink& sink) { write_sweep_json(r.world.get(), r.sweep, {sink}); });
           })
      .def("text",
           [](const R& r) {
             return sweep_heading(r.world.get(), r.sweep.plan, {}) +
                    sweep_text(r.world.get(), r.sweep, {});
           })
      .def(
          "report", [](const R& r) { return sweep_report(r.world.get(), r.sweep); }, WithoutGil());
  module.def("make_plan", make_plan, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("sweep_here", sweep_here, WithoutGil());
  module.def("sweep_through", sweep_through, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
             WithoutGil());
  module.def("run_block", run_block_here);
}

}  // namespace qtab::python
