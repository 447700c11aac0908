#include "qtab/io/results/sweep_files.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

namespace qtab {
namespace {

/// A file that is not there has no runs yet, so that a job's first try can be the same command.
std::string bytes_to_resume(const std::string& path) {
  constexpr std::size_t kMostBytes = std::size_t{8} << 30;
  if (is_stream(path)) throw InputError(mention("resume") + " needs a file, not " + quote(path));
  return std::filesystem::exists(path) ? read_file(path, kMostBytes) : "";
}

}  // namespace

SweepFiles::SweepFiles(const SweepPlan& resolved_plan, const SweepPaths& paths,
                       SweepOptions& options, Attempt attempt)
    : plan_(resolved_plan),
      attempt_(std::move(attempt)),
      runs_{{plan_, kRunFigures}},
      curves_{{plan_, kCheckpointFigures}} {
  if (paths.curves && plan_.checkpoints == 0) {
    throw InputError(mention("curves") + " needs " + mention("checkpoints") + " above 0");
  }
  if (paths.resume) read_earlier(paths);
  options.earlier = earlier_;
  options.needs_curves = paths.curves.has_value();
  if (paths.runs) runs_.file.emplace(*paths.runs);
  if (paths.curves) curves_.file.emplace(*paths.curves);
  options.on_run = [this, then = options.on_run](std::uint64_t index, const FigureValues& figures) {
    last_turn_ = plan_.turn_of(index);
    if (index < plan_.runs) write(runs_, index, figures);
    if (index >= plan_.runs && runs_.file) waiting_.add(index, figures);
    if (then) then(index, figures);
  };
  options.on_curve = [this, then = options.on_curve](std::uint64_t index, auto curve) {
    for (const FigureValues& point : curve) write(curves_, index, point);
    if (then) then(index, curve);
  };
}

void SweepFiles::read_earlier(const SweepPaths& paths) {
  if (!paths.runs) {
    throw InputError(mention("resume") + " finishes the file of " + mention("csv") +
                     ", so name that");
  }
  std::map<std::uint64_t, RunFigures> by_turn;
  const auto take_run = [&](std::uint64_t index, const FigureValues& figures) {
    by_turn[plan_.turn_of(index)] = {index, figures};
  };
  runs_.csv.read(bytes_to_resume(*paths.runs), *paths.runs, take_run);
  const auto take_point = [&](std::uint64_t index, const FigureValues& point) {
    const auto run = by_turn.find(plan_.turn_of(index));
    if (run == by_turn.end()) return;
    std::vector<FigureValues>& curve = run->second.curve;
    if (curve.empty() || point[kSteps] > curve.back()[kSteps]) curve.push_back(point);
  };
  if (paths.curves) curves_.csv.read(bytes_to_resume(*paths.curves), *paths.curves, take_point);
  for (auto& [turn, run] : by_turn) {
    const Settings& cell = plan_.cells[run.index / plan_.runs];
    const std::uint64_t reached = run.end[cell.episodes ? kEpisodes : kSteps];
    std::size_t point = 0;
    const auto is_in_place = [&](const FigureValues& figures) {
      return figures[cell.episodes ? kEpisodes : kSteps] == checkpoint_at(plan_, cell, point++);
    };
    if (!run.curve.empty() && (run.curve.size() > checkpoint_count(plan_, cell) ||
                               !std::all_of(run.curve.begin(), run.curve.end(), is_in_place))) {
      throw InputError(quote(*paths.curves) + " is from a sweep with other " +
                       mention("checkpoints"));
    }
    const bool cut_short =
        point < checkpoint_count(plan_, cell) && checkpoint_at(plan_, cell, point) <= reached;
    if (cut_short) run.curve.clear();
    earlier_.push_back(std::move(run));
  }
}

void SweepFiles::write(Output& output, std::uint64_t index, const FigureValues& figures) {
  if (!output.file) return;
  const bool worked = attempt_([&] {
    if (!std::exchange(output.begun, true)) output.file->write(output.csv.header());
    output.file->write(output.csv.row(index, figures));
  });
  if (!worked) output.file.reset();
}

/// What waits, and those of the earlier runs whose turn has not yet come.
void SweepFiles::write_rest(Output& output, const Sink& sink) {
  const auto put = [&](std::uint64_t index, const FigureValues& figures) {
    sink(output.csv.row(index, figures));
  };
  if (!output.begun) sink(output.csv.header());
  if (&output == &runs_) waiting_.by_index(put);
  for (const RunFigures& run : earlier_) {
    if (plan_.turn_of(run.index) <= last_turn_) continue;
    const auto rows = &output == &runs_ ? std::span(&run.end, 1) : std::span(run.curve);
    for (const FigureValues& figures : rows) put(run.index, figures);
  }
}

void SweepFiles::checkpoint() {
  for (Output* output : {&curves_, &runs_}) {
    if (!last_turn_ || !output->file) continue;
    output->file->checkpoint([&](const Sink& sink) { write_rest(*output, sink); });
  }
}

void SweepFiles::commit() {
  for (Output* output : {&curves_, &runs_}) {
    if (!last_turn_ || !output->file) continue;
    attempt_([&] {
      write_rest(*output, [&](std::string_view bytes) { output->file->write(bytes); });
      output->file->commit();
    });
    output->file.reset();
  }
}

}  // namespace qtab
