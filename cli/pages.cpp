#include "pages.h"

#include <fmt/format.h>

#include <filesystem>

#include "outputs.h"

namespace qtab::cli {
namespace {

void write_pictures(const std::filesystem::path& folder, Console& console,
                    const std::vector<Picture>& pictures) {
  console.attempt([&] {
    std::filesystem::create_directory(folder);
    for (const auto& [name, svg] : pictures) write_file(folder / (name + ".svg"), svg);
  });
}

void begin_pages(const Arguments& arguments, Console& console) {
  if (arguments.has("--svg") || arguments.has("--report") || console.report != nullptr) {
    console.progress("Reporting");
  }
}

}  // namespace

Flag report_flag() { return {"--report", "FILE.html", "Write a self-contained page about it"}; }

Flag svg_flag() { return {"--svg", "FOLDER", "Write each picture as an SVG file there"}; }

void check_picture_folder(const Arguments& arguments) {
  namespace fs = std::filesystem;
  if (!arguments.has("--svg")) return;
  const std::string name = arguments.text("--svg");
  const fs::path folder = name.ends_with('/') ? fs::path(name).parent_path() : fs::path(name);
  std::error_code ignored;
  if (fs::is_directory(folder, ignored)) return check_writable(folder / "return.svg");
  if (name.empty() || name.starts_with('-') || fs::exists(folder, ignored)) {
    throw InputError(fmt::format("--svg needs a folder, not {}", quote(name)));
  }
  for (const auto& [flag, value] : arguments.flags) {
    if (flag != "--svg" && value == folder.string()) {
      throw InputError(fmt::format("--svg and {} both name {}", flag, quote(name)));
    }
  }
  check_writable(folder);
}

void write_pages(const Arguments& arguments, Console& console, const Run& run,
                 const Assessment* assessment) {
  begin_pages(arguments, console);
  if (arguments.has("--svg"))
    write_pictures(arguments.text("--svg"), console, run_pictures(run, assessment));
  if (arguments.has("--report")) {
    write_output(arguments.text("--report"), console, run_report(run, assessment, &stop_flag));
  }
  if (console.report != nullptr) console.report->add_run(run, assessment, &stop_flag);
}

void write_pages(const Arguments& arguments, Console& console, const World& world,
                 const Sweep& sweep) {
  begin_pages(arguments, console);
  if (arguments.has("--svg"))
    write_pictures(arguments.text("--svg"), console, sweep_pictures(&world, sweep));
  if (arguments.has("--report"))
    write_output(arguments.text("--report"), console, sweep_report(&world, sweep));
  if (console.report != nullptr) console.report->add_sweep(&world, sweep);
}

}  // namespace qtab::cli
