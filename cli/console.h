#pragma once

#include "progress_line.h"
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

  /// Names the long work that is under way, until a result or a note is printed.
  void progress(std::string_view what, double share_done = 0) { progress_.set(what, share_done); }
  void end_progress() { progress_.end(); }

  /// Leaves standard output to a file's contents. Text goes to standard error from now on.
  void give_up_standard_output();
  /// Writes some output, and returns whether that worked. With `has_files`, a failure is reported
  /// and remembered, so that it costs no other output. Without, it is thrown.
  bool attempt(const std::function<void()>& write);
  /// Sends what is left to standard output.
  void finish();

  Sink out;
  Sink json_copy;            ///< If set, it gets the JSON whichever is printed.
  Report* report = nullptr;  ///< If set, it gets a section for each result.
  Palette palette;
  bool on_terminal;
  bool json = false;
  bool brief = false;
  bool has_files = false;    ///< Whether anything but standard output is to be written.
  bool failed = false;       ///< An output failed, and that has been reported.
  bool reader_left = false;  ///< An output was a pipe, and its reader closed it.

 private:
  ProgressLine progress_;
  bool can_print_ = true;
};

/// Throws if standard output could not take all that was printed.
void flush_output();

bool is_closed_pipe(const std::exception& error);

}  // namespace qtab::cli
