#pragma once

#include "command.h"

namespace qtab::cli {

/// Fails now, before any work, if an output cannot be written, or would overwrite an input or
/// another output. Only --out may name the file of --resume.
void check_outputs(const Arguments& arguments, const std::vector<std::string>& output_flags);

/// Writes to a file whole, or to standard output for "-".
void write_output(const std::string& path, Console& console,
                  const std::function<void(const Sink&)>& write);

/// A new name for work that was given none: in this folder if it can be written, else in the
/// temporary one.
std::string rescue_path(const std::string& extension);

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
