#include <nanobind/stl/tuple.h>

#include <map>

#include "bindings.h"
#include "blocks.h"
#include "model/stopwatch.h"
#include "qtab/io/results/result_json.h"
#include "qtab/io/results/sweep_files.h"
#include "qtab/view/report.h"
#include "qtab/view/sweep_text.h"

namespace qtab::python {
namespace {

using Axes = std::vector<std::pair<std::string, std::vector<std::string>>>;
using Watched = std::optional<std::pair<State, Action>>;
using Span = std::optional<std::pair<std::uint64_t, std::uint64_t>>;
using Count = std::optional<std::uint64_t>;
using Files = std::tuple<std::optional<std::string>, std::optional<std::string>, bool>;
/// As much of a plan as carrying out its runs takes, but for its worlds.
using PlanState =
    std::tuple<std::vector<Assignments>, std::uint64_t, Span, std::uint64_t, Watched, bool, Count,
               std::vector<std::size_t>, std::optional<std::vector<std::uint64_t>>>;

/// About 200 MB. Beyond it, curves go only to a file.
constexpr std::uint64_t kMostKeptPoints = 2'000'000;

struct SweepResult {
  SharedWorld world;
  Sweep sweep = {};
  RunTable runs{kRunFigures};
  std::optional<RunTable> curves = {};
};

/// `work` carries out the plan. However it ends, the files keep the runs that it finished.
SweepResult kept_sweep(SharedWorld world, const SweepPlan& plan, const Files& paths, Task& task,
                       const std::function<Sweep(SweepOptions&)>& work) {
  SweepResult result{std::move(world)};
  if (plan.total_runs() * plan.checkpoints <= kMostKeptPoints)
    result.curves.emplace(kCheckpointFigures);
  Stopwatch since_saved;
  std::optional<SweepFiles> files;
  SweepOptions options{.stop = &task.stop};
  options.on_run = [&](std::uint64_t index, const FigureValues& figures) {
    result.runs.add(index, figures);
  };
  options.on_curve = [&](std::uint64_t index, std::span<const FigureValues> curve) {
    for (const FigureValues& point : curve) {
      if (result.curves) result.curves->add(index, point);
    }
    if (since_saved.seconds() < kSecondsBetweenSaves) return;
    files->checkpoint();
    since_saved = {};
  };
  files.emplace(plan, SweepPaths{std::get<0>(paths), std::get<1>(paths), std::get<2>(paths)},
                options, [](const auto& write) {
                  write();
                  return true;
                });
  try {
    result.sweep = work(options);
  } catch (...) {
    files->commit();
    throw;
  }
  files->commit();
  return result;
}

SweepPlan make_plan(const Axes& lists, const std::vector<Assignments>& chosen, std::uint64_t runs,
                    const std::optional<std::string>& window, std::uint64_t checkpoints,
                    const Watched& watched, double within, const std::string& rank_by, bool exact,
                    Count eval_episodes) {
  std::vector<Axis> axes;
  axes.reserve(lists.size());
  for (const auto& [name, values] : lists) axes.push_back({name, values});
  SweepPlan plan{.cells = cross_product(axes, chosen),
                 .runs = runs,
                 .window = window_from(window),
                 .checkpoints = checkpoints,
                 .within = within,
                 .rank_by = rank_by,
                 .exact = exact,
                 .eval_episodes = eval_episodes};
  if (watched) plan.watched = {watched->first, watched->second};
  return plan;
}

/// A plan of just these turns, and of the cells that they are in.
SweepPlan part_of(const SweepPlan& plan, std::uint64_t first, std::uint64_t count) {
  if (count == 0 || first + count > plan.turns()) throw nb::index_error("no such runs");
  SweepPlan part{.cells = {},
                 .runs = plan.runs,
                 .window = plan.window,
                 .checkpoints = plan.checkpoints,
                 .watched = plan.watched,
                 .exact = plan.exact,
                 .eval_episodes = plan.eval_episodes,
                 .chosen = std::vector<std::uint64_t>()};
  std::map<std::size_t, std::size_t> places;
  for (std::uint64_t turn = first; turn < first + count; ++turn) {
    const std::size_t cell = plan.run_at(turn) / plan.runs;
    const auto [entry, added] = places.try_emplace(cell, places.size());
    if (added) part.cells.push_back(plan.cells[cell]);
    if (added) part.world_of_cell.push_back(plan.world_of(cell));
    part.chosen->push_back(entry->second * plan.runs + plan.run_at(turn) % plan.runs);
  }
  return part;
}

PlanState state_of(const SweepPlan& plan) {
  std::vector<Assignments> cells;
  cells.reserve(plan.cells.size());
  for (const Settings& cell : plan.cells) cells.push_back(assignments_for(cell));
  return {cells,
          plan.runs,
          plan.window ? Span({plan.window->first, plan.window->last}) : Span(),
          plan.checkpoints,
          plan.watched ? Watched({plan.watched->state, plan.watched->action}) : Watched(),
          plan.exact,
          plan.eval_episodes,
          plan.world_of_cell,
          plan.chosen};
}

void restore_plan(SweepPlan& place, const PlanState& state) {
  const auto& [cells, runs, window, checkpoints, watched, exact, eval_episodes, worlds, chosen] =
      state;
  SweepPlan plan{.cells = {},
                 .runs = runs,
                 .checkpoints = checkpoints,
                 .exact = exact,
                 .eval_episodes = eval_episodes,
                 .world_of_cell = worlds,
                 .chosen = chosen};
  for (const Assignments& cell : cells) plan.cells.push_back(with_assignments({}, cell));
  if (window) plan.window = {window->first, window->second};
  if (watched) plan.watched = {watched->first, watched->second};
  new (&place) SweepPlan(std::move(plan));
}

SweepResult sweep_here(const Worlds& worlds, const SweepPlan& plan, const Files& files,
                       std::size_t threads, Task& task) {
  return kept_sweep(worlds.at(0), plan, files, task, [&](SweepOptions& options) {
    options.threads = threads;
    options.on_tick = [&](double share) { task.share_done = share; };
    return sweep(worlds, plan, options);
  });
}

/// `blocks_of(plan)` yields the bytes of the plan's results, in order.
SweepResult sweep_through(const SharedWorld& world, const SweepPlan& plan, const Files& files,
                          const nb::callable& blocks_of, Task& task) {
  const auto runner = [&](const SweepPlan& part, const SweepOptions&, const ResultSink& sink) {
    const nb::gil_scoped_acquire held;
    std::uint64_t next_turn = 0;
    const nb::object blocks = blocks_of(SweepPlan(part));
    for (const nb::handle block : blocks) {
      read_results(view_of(nb::cast<nb::bytes>(block)), part, next_turn, sink);
    }
  };
  return kept_sweep(world, plan, files, task, [&](const SweepOptions& options) {
    return sweep_with(world.get(), plan, runner, options);
  });
}

nb::bytes run_block_here(const Worlds& worlds, SweepPlan plan, std::size_t threads) {
  plan.worlds = worlds;
  return bytes_from([&](const Sink& sink) {
    std::string bytes;
    run_block(*worlds.at(0), plan, 0, plan.turns(), {.threads = threads},
              [&](const RunResult& run) { write_result(run, bytes); });
    sink(bytes);
  });
}

nb::bytes csv_of(const SweepResult& result, bool of_curves) {
  const SweepPlan& plan = result.sweep.plan;
  if (of_curves && plan.checkpoints == 0) {
    throw InputError("this sweep recorded no curves; give it " + mention("checkpoints", "50"));
  }
  if (of_curves && !result.curves) {
    throw InputError("curves of over two million rows are not kept; stream them to a file with " +
                     mention("curves", "curves.csv"));
  }
  return bytes_from([&](const Sink& sink) {
    SweepCsv csv(plan, of_curves ? kCheckpointFigures : kRunFigures);
    const auto put = [&](std::uint64_t index, const FigureValues& row) {
      sink(csv.row(index, row));
    };
    sink(csv.header());
    of_curves ? result.curves->as_added(put) : result.runs.by_index(put);
  });
}

}  // namespace

void bind_sweeps(nb::module_& module) {
  nb::class_<SweepPlan>(module, "Plan")
      .def_prop_ro("turns", &SweepPlan::turns)
      .def("part", part_of)
      .def("resolved",
           [](const SweepPlan& plan, const Outline& world) { return resolve(plan, world); })
      .def("resolved",
           [](const SweepPlan& plan, const Worlds& worlds) { return resolve(plan, worlds); })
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
      .def("compare",
           [](const R& r, std::size_t cell, std::size_t other, std::string_view figure) {
             const bool of_curves =
                 r.curves && r.curves->size() > 0 && !r.runs.keeps(find_figure(figure));
             return tuple_of(
                 compare(r.sweep.plan, of_curves ? *r.curves : r.runs, cell, other, figure));
           })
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
  module.attr("usual_checkpoints") = kUsualCheckpoints;
  module.def("make_plan", make_plan, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("sweep_here", sweep_here, WithoutGil());
  module.def("sweep_through", sweep_through, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), WithoutGil());
  module.def("run_block", run_block_here);
}

}  // namespace qtab::python
