#pragma once

#include "model/stopwatch.h"
#include "qtab/io/results/result_json.h"
#include "qtab/view/report.h"
#include "qtab/view/text.h"

namespace qtab::cli {

/// Set by Ctrl-C.
inline StopFlag stop_flag = false;

/// Results go to standard output; notes, warnings and progress to standard error.
class Console {
 public:
  Console();

  void print(std::string_view text) const { out(text); }
  /// Prints unless the output is JSON.
  void show(std::string_view text) const;
  /// Prints one or the other.
  void result(const std::function<void(const JsonOutput&)>& write_json,
              const std::function<std::string()>& text);
  void note(const std::string& text);
  void warn(const std::vector<Warning>& warnings);

  /// Shows how far long work has come: in place on a terminal, else a line now and then.
  void progress(std::string_view what, double share_done);
  void end_progress();

  Sink out;
  Sink json_copy;            ///< If set, it gets the JSON whichever is printed.
  Report* report = nullptr;  ///< If set, it gets a section for each result.
  Palette palette;
  bool on_terminal;
  bool json = false;
  bool brief = false;

 private:
  Stopwatch watch_;
  double last_progress_ = 0;
  bool progress_showing_ = false;
};

/// Throws if standard output could not take all that was printed.
void flush_output();

}  // namespace qtab::cli
