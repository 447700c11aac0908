#pragma once

#include "command.h"

namespace qtab::cli {

/// Fails now, before any work, if an output cannot be written, or would overwrite an input or
/// another output. Only --out may name the file of --resume. An output that takes standard output
/// has it alone, and the text moves to standard error.
void check_outputs(const Arguments& arguments, const std::vector<std::string>& output_flags,
                   Console& console);

bool is_standard_output(const std::string& path);

/// Writes a file whole. If that fails, the other outputs are still written.
void write_output(const std::string& path, Console& console, std::string_view bytes);

/// An output that grows during the work. If it fails it is dropped, and the work goes on.
class GrowingOutput {
 public:
  GrowingOutput(const std::string& path, Console& console) : console_(console), file_(path) {}

  Sink sink();
  void checkpoint();
  void commit();

 private:
  Console& console_;
  std::optional<OutputFile> file_;
};

/// Saves long work twice a minute.
class Checkpoints {
 public:
  Checkpoints(Console& console, std::function<void()> save)
      : console_(console), save_(std::move(save)) {}

  /// Saves if it is time. A failure is reported, and the work goes on.
  void tick();

 private:
  Console& console_;
  std::function<void()> save_;
  Stopwatch since_last_;
};

}  // namespace qtab::cli
