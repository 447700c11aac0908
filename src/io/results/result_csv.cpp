#include "qtab/io/results/result_csv.h"

#include "io/codecs/number_text.h"

namespace qtab {
namespace {

void append_cell(std::string& row, double figure) { append_number(row += ',', figure, ""); }

}  // namespace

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
  static const Setting& epsilon = find_setting("epsilon");
  const bool has_epsilon = epsilon.applies(run.settings);
  append_cell(row_, has_epsilon ? before_.epsilon : kUnknown);
  sink_(row_ += '\n');
  before_ = now;
}

}  // namespace qtab
