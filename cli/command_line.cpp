#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "command.h"

namespace qtab::cli {
namespace {

std::vector<Command> all_commands() {
  return {train_command(), sweep_command(),  solve_command(),   trace_command(),
          eval_command(),  show_command(),   play_command(),    worlds_command(),
          demo_command(),  export_command(), generate_command()};
}

std::vector<std::string> flag_names(const Command& command) {
  std::vector<std::string> names;
  for (const Flag& flag : flags_of(command)) names.push_back(flag.name);
  for (const auto& name : command.settings) names.push_back(find_setting(name).flag());
  return names;
}

[[noreturn]] void refuse_flag(const Command& command, const std::string& flag) {
  const std::string opening = fmt::format("unknown {} flag {}; ", command.name, quote(flag));
  std::string name = flag.substr(std::min(flag.find_first_not_of('-'), flag.size()));
  std::replace(name.begin(), name.end(), '-', '_');
  if (const Setting* meant = setting_known_as(name);
      meant != nullptr && !command.settings.empty()) {
    throw InputError(fmt::format("{}did you mean '{}'?", opening, meant->flag()));
  }
  for (const Builtin& world : builtins()) {
    for (const WorldOption& option : world.options) {
      if (option.name == name)
        throw InputError(fmt::format("{}did you mean -o {}=VALUE?", opening, name));
    }
  }
  for (const Command& other : all_commands()) {
    const auto names = flag_names(other);
    if (std::count(names.begin(), names.end(), flag) > 0) {
      throw InputError(fmt::format("{}it belongs to qtab {}", opening, other.name));
    }
  }
  throw InputError(unknown_name(command.name + " flag", flag, flag_names(command)));
}

void take_leftovers(const Command& command, const std::vector<std::string>& leftovers,
                    Arguments& arguments) {
  for (const std::string& word : leftovers) {
    if (word == "--") continue;
    if (word.size() > 1 && word[0] == '-') refuse_flag(command, word.substr(0, word.find('=')));
    if (arguments.operands.size() == command.most_operands) {
      throw InputError(fmt::format("unexpected {}: the usage is qtab {} {} [flags]", quote(word),
                                   command.name, command.operands));
    }
    arguments.operands.push_back(word);
  }
}

Arguments parse(const Command& command, std::vector<std::string> words) {
  Arguments arguments;
  std::vector<std::string> options;
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  // The last of a repeated flag wins, so that advice can be added to the end of a command.
  app.option_defaults()->take_last();
  for (const Flag& flag : flags_of(command)) {
    const auto store = [&arguments, name = flag.name](const std::string& value) {
      arguments.flags[name] = value;
    };
    if (flag.name == "-o") {
      app.add_option("-o,--option", options)->allow_extra_args(false)->take_all();
    } else if (flag.repeats) {
      const auto store_all = [&arguments,
                              name = flag.name](const std::vector<std::string>& values) {
        arguments.lists[name] = values;
      };
      app.add_option_function<std::vector<std::string>>(flag.name, store_all)
          ->allow_extra_args(false)
          ->take_all();
    } else if (flag.value.empty()) {
      app.add_flag_callback(flag.name, [store] { store(""); });
    } else {
      app.add_option_function<std::string>(flag.name, store);
    }
  }
  for (const std::string& name : command.settings) {
    app.add_option_function<std::string>(find_setting(name).flag(), [&](const std::string& value) {
      arguments.settings.emplace_back(name, value);
    });
  }
  std::reverse(words.begin(), words.end());
  try {
    app.parse(words);
  } catch (const CLI::ArgumentMismatch& error) {
    const std::string message = error.what();
    throw InputError(printable(message.substr(0, message.find(':'))) + " needs a value");
  } catch (const CLI::ParseError& error) {
    throw InputError(printable(error.what()));
  }
  take_leftovers(command, app.remaining(), arguments);
  for (const std::string& option : options)
    arguments.options.push_back(key_and_value("-o", option));
  return arguments;
}

}  // namespace

void run_command_line(std::vector<std::string> words, Console& console) {
  const std::vector<Command> commands = all_commands();
  const auto asks_for_help = [](const std::string& word) {
    return word == "--help" || word == "-h";
  };
  if (words.size() == 1 && words[0] == "--version") return console.print("qtab " QTAB_VERSION "\n");
  if (!words.empty() && words[0] == "help") words[0] = "--help";
  const bool help = std::erase_if(words, asks_for_help) > 0;
  if (words.empty() && help) return console.print(overview_help(commands));
  if (words.empty())
    throw InputError("name a command, such as: qtab train FrozenLake-v1; see --help");
  if (words[0] == "--json") std::rotate(words.begin(), words.begin() + 1, words.end());

  std::vector<std::string> names;
  for (const Command& command : commands) {
    names.push_back(command.name);
    if (command.name != words[0]) continue;
    if (help) return console.print(command_help(command));
    const Arguments arguments = parse(command, {words.begin() + 1, words.end()});
    console.json = arguments.has("--json");
    console.brief = arguments.has("--brief");
    return command.run(arguments, console);
  }
  throw InputError(unknown_name("command", words[0], names));
}

}  // namespace qtab::cli
