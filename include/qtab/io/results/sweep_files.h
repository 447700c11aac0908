#pragma once

#include "qtab/io/results/sweep_csv.h"
#include "qtab/sweep/run_table.h"
#include "qtab/sweep/sweep.h"

namespace qtab {

struct SweepPaths {
  std::optional<std::string> runs = {};
  std::optional<std::string> curves = {};
  bool resume = false;  ///< Keep the runs that the files hold, and make only the rest.
};

/// A sweep's CSV files, which grow as it runs. An old file stays until there is a row to write.
class SweepFiles {
 public:
  /// Does some writing, and returns whether that worked. If not, that file is dropped.
  using Attempt = std::function<bool(const std::function<void()>&)>;

  /// Joins in the options' `on_run` and `on_curve`, and sets `earlier`. Throws `InputError`.
  SweepFiles(const SweepPlan& resolved_plan, const SweepPaths& paths, SweepOptions& options,
             Attempt attempt);
  SweepFiles(const SweepFiles&) = delete;
  SweepFiles& operator=(const SweepFiles&) = delete;

  /// Puts copies with all the finished runs in place, and goes on.
  void checkpoint();
  void commit();

 private:
  struct Output {
    SweepCsv csv;
    std::optional<OutputFile> file = {};
    bool begun = false;
  };

  void read_earlier(const SweepPaths& paths);
  void write(Output& output, std::uint64_t index, const FigureValues& figures);
  void write_rest(Output& output, const Sink& sink);

  const SweepPlan& plan_;
  Attempt attempt_;
  Output runs_;
  Output curves_;
  /// The table of runs goes cell by cell, so all but the first cell's wait here.
  RunTable waiting_{kRunFigures};
  std::vector<RunFigures> earlier_;
  std::optional<std::uint64_t> last_turn_;
};

}  // namespace qtab
