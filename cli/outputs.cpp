#include "outputs.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

namespace qtab::cli {

bool is_standard_output(const std::string& path) { return descriptor_named(path) == 1; }

void check_outputs(const Arguments& arguments, const std::vector<std::string>& output_flags,
                   Console& console) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const auto place = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  std::map<fs::path, std::string> taken;
  for (const std::string& operand : arguments.operands) {
    if (fs::is_regular_file(operand, ignored)) taken[place(operand)] = "the input";
  }
  for (const char* flag : {"--resume", "--q", "--policy"}) {
    if (!arguments.text(flag).empty()) taken[place(arguments.text(flag))] = flag;
  }
  std::map<int, std::string> descriptors;
  if (console.json) descriptors[1] = "--json";
  console.has_files |= arguments.has("--svg");
  for (const std::string& flag : output_flags) {
    if (!arguments.has(flag)) continue;
    const std::string path = arguments.text(flag);
    if (path.starts_with("-") && path != "-") {
      throw InputError(fmt::format("{} needs a file name, not {}", flag, quote(path)));
    }
    check_writable(path);
    const auto descriptor = descriptor_named(path);
    if (descriptor && !descriptors.emplace(*descriptor, flag).second) {
      throw InputError(fmt::format("{} {} and {} both take {}", flag, printable(path),
                                   descriptors[*descriptor],
                                   descriptor == 1 ? "standard output" : "that descriptor"));
    }
    if (descriptor == 1) console.give_up_standard_output();
    console.has_files |= descriptor != 1;
    if (path == "-" || fs::is_other(path, ignored)) continue;
    const std::string other = std::exchange(taken[place(path)], flag);
    if (!other.empty() && !(flag == "--out" && other == "--resume" && !descriptor)) {
      throw InputError(fmt::format("{} {} would overwrite {}", flag, quote(path), other));
    }
  }
}

void write_output(const std::string& path, Console& console, std::string_view bytes) {
  if (descriptor_named(path)) console.end_progress();  // It may be the same terminal.
  console.attempt([&] { write_file(path, bytes); });
}

Sink GrowingOutput::sink() {
  return [this](std::string_view bytes) {
    if (file_ && !console_.attempt([&] { file_->write(bytes); })) file_.reset();
  };
}

void GrowingOutput::checkpoint() {
  if (file_) file_->checkpoint();
}

void GrowingOutput::commit() {
  console_.end_progress();
  if (file_) console_.attempt([&] { file_->commit(); });
}

void Checkpoints::tick() {
  if (since_last_.seconds() < kSecondsBetweenSaves) return;
  since_last_ = {};
  try {
    save_();
  } catch (const std::runtime_error& error) {
    console_.note(fmt::format("qtab: no checkpoint: {}\n", error.what()));
  }
}

}  // namespace qtab::cli
