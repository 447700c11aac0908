#include "console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "qtab/view/run_text.h"

namespace qtab::cli {
namespace {

const char* environment_variable(const char* name) {
  return std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the command never sets one.
}

bool is_terminal(int descriptor) {
  const char* kind = environment_variable("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

Palette palette_for(int descriptor) {
  const char* no_colour = environment_variable("NO_COLOR");
  return {is_terminal(descriptor) && (no_colour == nullptr || *no_colour == 0)};
}

[[noreturn]] void fail_to_print() {
  throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

void print_to_stdout(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_to_print();
}

}  // namespace

void flush_output() {
  if (std::fflush(stdout) != 0) fail_to_print();
}

Console::Console()
    : out(print_to_stdout),
      palette(palette_for(STDOUT_FILENO)),
      on_terminal(is_terminal(STDOUT_FILENO)) {}

void Console::show(std::string_view text) const {
  if (!json) print(text);
}

void Console::result(const std::function<void(const JsonOutput&)>& write_json,
                     const std::function<std::string()>& text) {
  end_progress();
  if (json_copy) write_json({json_copy, brief});
  json ? write_json({out, brief}) : print(text());
}

void Console::note(const std::string& text) {
  end_progress();
  flush_output();
  std::fputs(text.c_str(), stderr);
}

void Console::warn(const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) {
    note('\n' + warning_text(warning, palette_for(STDERR_FILENO)));
  }
}

void Console::progress(std::string_view what, double share_done) {
  const double seconds = watch_.seconds();
  const bool in_place = is_terminal(STDERR_FILENO);
  if (seconds < (in_place ? 0.4 : last_progress_ + std::max(2.0, last_progress_ / 4))) return;
  last_progress_ = seconds;
  const std::string left =
      share_done > 0 ? fmt::format(", about {:.0f} s left", seconds * (1 / share_done - 1)) : "";
  const std::string line = fmt::format("{}: {:.0f}%{}", what, 100 * share_done, left);
  std::fputs((in_place ? fmt::format("\r{:60}", line) : line + '\n').c_str(), stderr);
  progress_showing_ = in_place;
}

void Console::end_progress() {
  if (std::exchange(progress_showing_, false)) fmt::print(stderr, "\r{:60}\r", "");
}

}  // namespace qtab::cli
