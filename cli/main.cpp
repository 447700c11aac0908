#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "command.h"

namespace {

constexpr int kFailed = 1;
constexpr int kBadInput = 2;
constexpr int kInterrupted = 130;

void request_stop(int /*signal*/) { qtab::cli::stop_flag = true; }

void handle_signals() {
  std::signal(SIGINT, request_stop);
  std::signal(SIGTERM, request_stop);
  if (std::signal(SIGHUP, request_stop) == SIG_IGN)
    std::signal(SIGHUP, SIG_IGN);  // As under nohup.
  // The write then fails, and is handled like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

/// A file that took the number of a closed standard stream would get that stream's text.
void fill_closed_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

/// Ends as any filter does whose reader has gone.
int end_by_closed_pipe() {
  std::signal(SIGPIPE, SIG_DFL);
  std::raise(SIGPIPE);
  return kFailed;
}

int fail(const char* message, int status) {
  std::fflush(stdout);
  std::fprintf(stderr, "qtab: %s\n", message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  handle_signals();
  fill_closed_streams();
  try {
    qtab::cli::Console console;
    qtab::cli::run_command_line({argv + 1, argv + argc}, console);
    console.finish();
    return console.failed ? kFailed : console.reader_left ? end_by_closed_pipe() : 0;
  } catch (const qtab::InputError& error) {
    return fail(qtab::respelled(error.what(), error.mentions, qtab::as_flag).c_str(), kBadInput);
  } catch (const qtab::Interrupted& error) {
    return fail(error.what(), kInterrupted);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", kFailed);
  } catch (const std::exception& error) {
    return qtab::cli::is_closed_pipe(error) ? end_by_closed_pipe() : fail(error.what(), kFailed);
  }
}
