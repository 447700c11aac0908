#include <fmt/format.h>

#include "outputs.h"
#include "qtab/io/worlds/world_json.h"
#include "qtab/worlds/builtins.h"
#include "qtab/worlds/generate.h"

namespace qtab::cli {
namespace {

void run_worlds(const Arguments& /*arguments*/, Console& console) {
  const auto text = [&] {
    std::string list;
    for (const Builtin& world : builtins()) {
      list += console.palette(Ink::kBold, world.name) + '\n' + paragraph("    ", world.summary);
      for (const WorldOption& option : world.options) {
        const std::string lead = fmt::format("-o {}={}", option.name, option.default_value);
        list += paragraph(fmt::format("    {:30} ", lead), option.help);
      }
    }
    return list + "\nA world can also be a file: a plain map, a .toml grid or a .json MDP.\n";
  };
  console.result([](auto& output) { write_builtins_json(builtins(), output); }, text);
}

/// The file of --out, checked, or "-".
std::string destination(const Arguments& arguments, Console& console) {
  std::string path = arguments.text("--out", "-");
  if (!is_standard_output(path)) check_outputs(arguments, {"--out"}, console);
  return path;
}

void run_export(const Arguments& arguments, Console& console) {
  const std::string path = destination(arguments, console);
  const auto world = arguments.world();
  write_file(path, [&](const Sink& sink) { export_world(*world, sink); });
}

void run_generate(const Arguments& arguments, Console& console) {
  const std::string kind = arguments.operands.empty() ? "lake" : arguments.operands[0];
  const std::vector<std::string> kinds = {"lake", "maze", "mdp"};
  if (std::count(kinds.begin(), kinds.end(), kind) == 0) {
    throw InputError(unknown_name("kind of world", kind, kinds));
  }
  if (console.json && kind != "mdp") {
    throw InputError("a map is not JSON; save it with --out, then use qtab export");
  }
  const std::string size = arguments.text("--size", "8");
  const std::size_t cross = size.find_first_of("xX");
  const std::uint64_t rows = parse_count("--size", size.substr(0, cross), 1, kMaxStates);
  const std::uint64_t columns = cross == std::string::npos && kind == "mdp"
                                    ? 4
                                    : parse_count("--size", size.substr(cross + 1), 1, kMaxStates);
  const std::uint64_t seed = with_assignments({}, arguments.settings).seed;
  const double holes = arguments.number("--holes", 0.2, 0, 1);
  const std::uint64_t outcomes = arguments.count("--outcomes", 3, 1, kMaxStates);
  write_file(destination(arguments, console), [&](const Sink& sink) {
    if (kind == "mdp") return export_world(generate_mdp(rows, columns, outcomes, seed), sink);
    sink(kind == "lake" ? generate_lake(rows, columns, holes, seed)
                        : generate_maze(rows, columns, seed));
  });
}

}  // namespace

Command worlds_command() {
  return {"worlds",  "List the built-in worlds and their options", "", 0, {"worlds"}, {}, {},
          run_worlds};
}

Command export_command() {
  return {"export",
          "Write any world as a JSON MDP in Gymnasium's shape",
          "WORLD",
          1,
          {"export Taxi-v4 -o is_rainy=true --out taxi.json"},
          {{"--out", "FILE", "Where to write it [standard output]"}},
          {},
          run_export};
}

Command generate_command() {
  return {"generate",
          "Write a random solvable lake or maze, or a random MDP",
          "lake|maze|mdp",
          1,
          {"generate lake --size 12 --seed 7 --out lake.txt", "generate maze --size 15x31",
           "generate mdp --size 100x6 --outcomes 5 --out random.json"},
          {{"--size", "N|ROWSxCOLUMNS", "The map's size, or an MDP's states and actions [8]"},
           {"--holes", "X", "The chance that a lake's cell is a hole [0.2]"},
           {"--outcomes", "N", "Outcomes of each of an MDP's moves [3]"},
           {"--out", "FILE", "Where to write it [standard output]"}},
          {"seed"},
          run_generate};
}

}  // namespace qtab::cli
