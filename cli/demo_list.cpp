#include "demo_list.h"

#include <sstream>

#include "embedded/demos_toml.h"
#include "io/codecs/toml_library.h"

namespace qtab::cli {
namespace {

std::string text_at(const toml::table& table, std::string_view key) {
  return table[key].value_or(std::string());
}

/// Each table in the array under `key`, read by `read`.
template <class Item>
std::vector<Item> read_each(const toml::table& table, std::string_view key,
                            Item (*read)(const toml::table&)) {
  std::vector<Item> items;
  if (const toml::array* array = table[key].as_array()) {
    for (const toml::node& node : *array) items.push_back(read(*node.as_table()));
  }
  return items;
}

DemoFigure read_figure(const toml::table& table) {
  return {.label = text_at(table, "label"),
          .pointer = text_at(table, "at"),
          .percent = table["percent"].value_or(false),
          .published = table["published"].value<double>().value_or(kUnknown),
          .wording = text_at(table, "wording"),
          .from = text_at(table, "from")};
}

DemoStep read_step(const toml::table& table) {
  DemoStep step{{}, read_each(table, "figures", read_figure)};
  std::istringstream command(text_at(table, "command"));
  for (std::string word; command >> word;) step.words.push_back(word);
  return step;
}

Demo read_demo(const toml::table& table) {
  return {text_at(table, "name"), text_at(table, "title"), text_at(table, "source"),
          text_at(table, "notice"), read_each(table, "step", read_step)};
}

}  // namespace

std::vector<Demo> all_demos() {
  return read_each(toml::parse(embedded::demos_toml), "demo", read_demo);
}

}  // namespace qtab::cli
