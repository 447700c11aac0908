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
  std::signal(SIGXFSZ, SIG_IGN);   // The write then fails, and is cleaned up like any other.
}

int fail(const char* message, int status) {
  std::fflush(stdout);
  std::fprintf(stderr, "qtab: %s\n", message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  handle_signals();
  try {
    qtab::cli::Console console;
    qtab::cli::run_command_line({argv + 1, argv + argc}, console);
    qtab::cli::flush_output();
    return 0;
  } catch (const qtab::InputError& error) {
    return fail(qtab::respelled(error.what(), error.mentions, qtab::as_flag).c_str(), kBadInput);
  } catch (const qtab::Interrupted& error) {
    return fail(error.what(), kInterrupted);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", kFailed);
  } catch (const std::exception& error) {
    return fail(error.what(), kFailed);
  }
}
