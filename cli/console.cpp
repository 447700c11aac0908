#include "console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <typeinfo>
#include <utility>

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

/// From a flush that came before a note, which was no time to fail.
int unreported_error = 0;

[[noreturn]] void fail_to_print(int error = errno) {
  throw std::system_error(error, std::generic_category(), "cannot write to standard output");
}

void print_to_stdout(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_to_print();
}

}  // namespace

void flush_output() {
  if (std::fflush(stdout) != 0) fail_to_print();
  if (unreported_error != 0) fail_to_print(std::exchange(unreported_error, 0));
}

bool is_closed_pipe(const std::exception& error) {
  const auto* failure = dynamic_cast<const std::system_error*>(&error);
  return failure != nullptr && failure->code() == std::errc::broken_pipe;
}

Console::Console()
    : out([this](std::string_view text) {
        if (can_print_) can_print_ = attempt([&] { print_to_stdout(text); });
      }),
      palette(palette_for(STDOUT_FILENO)),
      on_terminal(is_terminal(STDOUT_FILENO)),
      progress_(is_terminal(STDERR_FILENO)) {}

void Console::give_up_standard_output() {
  out = [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); };
  palette = palette_for(STDERR_FILENO);
}

bool Console::attempt(const std::function<void()>& write) {
  try {
    write();
    return true;
  } catch (const std::runtime_error& error) {
    if (!has_files) throw;
    // A reader that has seen enough, as `head` does, is no news. A rescue file would be.
    if (is_closed_pipe(error) && typeid(error) == typeid(std::system_error)) {
      reader_left = true;
    } else {
      failed = true;
      note(fmt::format("qtab: {}\n", error.what()));
    }
    return false;
  }
}

void Console::finish() {
  end_progress();
  if (can_print_) attempt(flush_output);
}

void Console::show(std::string_view text) const {
  if (!json) print(text);
}

void Console::result(const std::function<void(const JsonOutput&)>& write_json,
                     const std::function<std::string()>& text) {
  if (json_copy) write_json({json_copy, brief});
  const std::string words = json ? "" : text();
  end_progress();
  json ? write_json({out, brief}) : print(words);
}

void Console::note(const std::string& text) {
  end_progress();
  if (std::fflush(stdout) != 0) unreported_error = errno;
  std::fputs(text.c_str(), stderr);
}

void Console::warn(const std::vector<Warning>& warnings) {
  for (const Warning& warning : warnings) {
    note('\n' + warning_text(warning, palette_for(STDERR_FILENO)));
  }
}

}  // namespace qtab::cli
