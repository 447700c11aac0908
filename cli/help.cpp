#include "command.h"

#include <fmt/format.h>

namespace qtab::cli {
namespace {

std::string help_entry(const std::string& name, const std::string& help) {
  return paragraph(fmt::format("  {:24} ", name), help);
}

std::string setting_help(const Setting& setting) {
  const SettingValue usual = setting.get(Settings());
  const bool is_choice = std::holds_alternative<std::string>(usual);
  const char* value = is_choice ? "NAME" : setting.range.starts_with("a whole") ? "N" : "X";
  return help_entry(fmt::format("{} {}", setting.flag(), value),
                    setting.help + (is_choice ? ": " + setting.range : "") +
                        (usual == SettingValue() ? "" : " [" + to_text(usual) + "]"));
}

}  // namespace

std::vector<Flag> flags_of(const Command& command) {
  std::vector<Flag> flags = command.flags;
  if (command.operands.find("WORLD") != std::string::npos) {
    flags.push_back({"-o", "KEY=VALUE", "Set an option of the world; `qtab worlds` lists them"});
  }
  flags.push_back({"--json", "", "Print JSON and nothing else"});
  flags.push_back({"--brief", "", "Leave the table and the policy out of the JSON"});
  return flags;
}

std::string overview_help(const std::vector<Command>& commands) {
  std::string text =
      "Tabular reinforcement learning, judged against the exact optimum.\n\n"
      "Usage: qtab COMMAND [flags]     qtab COMMAND --help     qtab --version\n\nCommands\n";
  for (const Command& command : commands) {
    text += paragraph(fmt::format("  {:10}", command.name), command.summary);
  }
  text += "\nExamples\n";
  for (const Command& command : commands) text += "  qtab " + command.examples.front() + '\n';
  return text;
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("{}\nUsage: qtab {} {} [flags]\n\nExamples\n",
                  paragraph("", command.summary + '.'), command.name, command.operands);
  for (const std::string& example : command.examples) text += "  qtab " + example + '\n';
  text += "\nFlags\n";
  for (const Flag& flag : flags_of(command))
    text += help_entry(flag.name + ' ' + flag.value, flag.help);
  if (!command.settings.empty()) text += "\nSettings, with [defaults]\n";
  for (const std::string& name : command.settings) text += setting_help(find_setting(name));
  return text;
}

}  // namespace qtab::cli
