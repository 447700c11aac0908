#include "outputs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

namespace qtab::cli {

void check_outputs(const Arguments& arguments, const std::vector<std::string>& output_flags) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const auto place = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  std::map<fs::path, std::string> taken;
  for (const std::string& operand : arguments.operands) {
    if (fs::is_regular_file(operand, ignored)) taken[place(operand)] = "the input";
  }
  for (const char* flag : {"--resume", "--q"}) {
    if (arguments.has(flag)) taken[place(arguments.text(flag))] = flag;
  }
  for (const std::string& flag : output_flags) {
    if (!arguments.has(flag)) continue;
    const std::string path = arguments.text(flag);
    if (path.starts_with("-")) {
      throw InputError(fmt::format("{} needs a file name, not {}", flag, quote(path)));
    }
    check_writable(path);
    if (fs::is_other(path, ignored)) continue;
    const std::string other = std::exchange(taken[place(path)], flag);
    if (!other.empty() && !(flag == "--out" && other == "--resume")) {
      throw InputError(fmt::format("{} {} would overwrite {}", flag, quote(path), other));
    }
  }
}

void write_output(const std::string& path, Console& console,
                  const std::function<void(const Sink&)>& write) {
  if (path == "-") return write(console.out);
  OutputFile file(path);
  write([&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

std::string rescue_path(const std::string& extension) {
  const auto folder = access(".", W_OK) == 0 ? "" : std::filesystem::temp_directory_path();
  for (int number = getpid();; ++number) {
    const auto path = folder / fmt::format("qtab-unfinished-{}.{}", number, extension);
    if (!std::filesystem::exists(path)) return path;
  }
}

void Checkpoints::tick() {
  if (since_last_.seconds() < 30) return;
  since_last_ = {};
  try {
    save_();
  } catch (const std::runtime_error& error) {
    console_.note(fmt::format("qtab: no checkpoint: {}\n", error.what()));
  }
}

}  // namespace qtab::cli
