#pragma once

#include <map>

#include "console.h"
#include "qtab/diagnose/diagnosis.h"

namespace qtab::cli {

/// What the user typed after a command's name.
struct Arguments {
  std::vector<std::string> operands;
  WorldOptions options;
  Assignments settings;
  std::map<std::string, std::string> flags;  ///< By name with dashes; a switch holds "".
  std::map<std::string, std::vector<std::string>> lists;  ///< The flags that may be repeated.

  bool has(const std::string& flag) const { return flags.contains(flag); }
  std::string text(const std::string& flag, const std::string& otherwise = "") const;
  std::uint64_t count(const std::string& flag, std::uint64_t otherwise, std::uint64_t least,
                      std::uint64_t most) const;
  double number(const std::string& flag, double otherwise, double least, double most) const;
  std::optional<Window> window(const std::string& flag) const;
  std::vector<std::string> setting_names() const;

  /// The first operand. Throws `InputError`, naming `what`, if there is none.
  const std::string& operand(const char* what) const;
  /// The world that the first operand names.
  std::shared_ptr<const World> world() const;
  /// Those of all the operands, with each combination of --vary.
  Worlds worlds() const;
  std::optional<double> caution() const;
  /// A world as learning may know it; see `cautious`.
  std::shared_ptr<const World> to_learn(std::shared_ptr<const World> world) const;
  std::shared_ptr<const World> world_to_learn() const { return to_learn(world()); }

  /// Unlimited with --exact.
  Effort effort(double steps) const;
};

struct Flag {
  std::string name;
  std::string value;  ///< Its value's name in the help; empty for a switch.
  std::string help;
  bool repeats = false;
};

struct Command {
  std::string name;
  std::string summary;
  std::string operands;  ///< For the help, such as "FILE [WORLD]".
  std::size_t most_operands;
  std::vector<std::string> examples;
  std::vector<Flag> flags;            ///< Besides --json, --brief and -o.
  std::vector<std::string> settings;  ///< The settings that it takes.
  void (*run)(const Arguments&, Console&);
};

std::vector<std::string> every_setting();
Flag exact_flag();
Flag caution_flag();
Flag vary_flag();

/// The parts of a comma list.
std::vector<std::string> comma_parts(const std::string& list);
/// From KEY=VALUE. Throws `InputError`, naming the flag.
std::pair<std::string, std::string> key_and_value(const char* flag, const std::string& text);

Command train_command();
Command sweep_command();
Command solve_command();
Command trace_command();
Command eval_command();
Command show_command();
Command play_command();
Command worlds_command();
Command demo_command();
Command export_command();
Command generate_command();

/// Runs the command line that follows "qtab". Faults are thrown.
void run_command_line(std::vector<std::string> words, Console& console);

/// A command's own flags and those that all share, but not its settings.
std::vector<Flag> flags_of(const Command& command);

std::string overview_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

}  // namespace qtab::cli
