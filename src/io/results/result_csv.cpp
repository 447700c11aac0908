#include "qtab/io/results/result_csv.h"

#include "io/codecs/number_text.h"

namespace qtab {
namespace {

void append_cell(std::string& row, double figure) { append_number(row += ',', figure, ""); }

std::string column_of(const Setting& setting) {
  return setting.name == "episodes" ? "episode_budget"
         : setting.name == "steps"  ? "step_budget"
                                    : setting.name;
}

/// Each run has its own seed, so that is the first of a run's columns and not a cell's.
std::span<const Setting> cell_settings() { return all_settings().first(all_settings().size() - 1); }

}  // namespace

SweepCsv::SweepCsv(const SweepPlan& resolved_plan, Sink sink)
    : plan_(resolved_plan), sink_(std::move(sink)) {
  for (const Setting& setting : cell_settings()) row_ += column_of(setting) + ',';
  row_ += "seed";
  for (const Figure figure : kRunFigures) (row_ += ',') += kFigures[figure].name;
  sink_(row_ += '\n');
}

void SweepCsv::add(std::uint64_t index, const FigureValues& figures) {
  if (cell_ != index / plan_.runs) {
    cell_ = index / plan_.runs;
    cell_columns_.clear();
    for (const Setting& setting : cell_settings()) {
      const SettingValue value = setting.get(plan_.cells[cell_]);
      if (const auto* number = std::get_if<double>(&value)) {
        append_number(cell_columns_, *number, "");
      } else if (value != SettingValue()) {
        cell_columns_ += to_text(value);
      }
      cell_columns_ += ',';
    }
  }
  row_ = cell_columns_;
  row_ += std::to_string(plan_.cells[cell_].seed + index % plan_.runs);
  for (const Figure figure : kRunFigures) {
    const double value = figures[figure];
    if (kFigures[figure].unit == FigureInfo::kCount && std::isfinite(value)) {
      (row_ += ',') += std::to_string(static_cast<std::uint64_t>(value));
    } else {
      append_cell(row_, value);
    }
  }
  sink_(row_ += '\n');
}

CurveCsv::CurveCsv(const Run& run, Sink sink, std::string_view earlier)
    : sink_(std::move(sink)), before_(run.state.progress) {
  constexpr std::string_view kHeader = "episode,return,length,success,epsilon\n";
  if (!earlier.starts_with(kHeader)) earlier = kHeader;
  const std::string first_new = '\n' + std::to_string(run.totals().episodes + 1) + ',';
  sink_(earlier.substr(0, std::min(earlier.find(first_new), earlier.rfind('\n')) + 1));
}

void CurveCsv::on_episode(const Run& run) {
  const Progress<Scalar>& now = run.state.progress;
  row_ = std::to_string(now.totals.episodes);
  append_cell(row_, now.episode_return);
  (row_ += ',') += std::to_string(now.totals.finished_steps - before_.totals.finished_steps);
  row_ += !run.names_goals() ? "," : now.totals.successes > before_.totals.successes ? ",1" : ",0";
  const bool has_epsilon = run.settings.exploration == Exploration::kEpsilonGreedy;
  append_cell(row_, has_epsilon ? before_.epsilon : kUnknown);
  sink_(row_ += '\n');
  before_ = now;
}

}  // namespace qtab
