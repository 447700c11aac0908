#include "qtab/rules/program.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <sstream>

#include "qtab/learn/settings.h"
#include "qtab/worlds/parse.h"

namespace qtab {
namespace {

struct OpInfo {
  std::string_view name;
  std::size_t operands;
};

/// In the order of `Op`. Saved agents hold these names.
// clang-format off
constexpr auto kOps = std::to_array<OpInfo>({
    {"state", 0}, {"action", 0}, {"reward", 0}, {"next_state", 0}, {"next_action", 0},
    {"terminated", 0}, {"truncated", 0}, {"alpha", 0}, {"gamma", 0},
    {"constant", 0}, {"setting", 0}, {"uniform", 0}, {"next_policy", 0},
    {"add", 2}, {"subtract", 2}, {"multiply", 2}, {"divide", 2}, {"minimum", 2}, {"maximum", 2},
    {"less", 2}, {"less_equal", 2}, {"equal", 2}, {"not_equal", 2},
    {"negative", 1}, {"absolute", 1}, {"sqrt", 1}, {"exp", 1}, {"log", 1}, {"floor", 1}, {"where", 3},
    {"max", 1}, {"min", 1}, {"sum", 1}, {"mean", 1}, {"argmax", 1}, {"argmin", 1}, {"pick", 2},
    {"read", 2}, {"read_row", 1}, {"write", 3}, {"write_row", 2}});
// clang-format on
static_assert(kOps.size() == static_cast<std::size_t>(Op::kBest));

/// Names go into pages, terminals and CSV files as they are, so they are kept plain.
void check_name(const char* what, const std::string& name, std::string_view marks) {
  constexpr std::size_t kLongest = 60;
  const auto is_letter = [](unsigned char c) {
    return std::isalpha(c) != 0 || c == '_' || c > 127;
  };
  const auto is_plain = [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || marks.find(c) != marks.npos;
  };
  if (!name.empty() && name.size() <= kLongest && is_letter(name[0]) && printable(name) == name &&
      std::all_of(name.begin(), name.end(), is_plain)) {
    return;
  }
  throw InputError(
      fmt::format("{} must be a letter and then up to {} letters, digits or {}, not {}", what,
                  kLongest - 1, fmt::join(marks, " "), quote(name)));
}

bool writes(Op op) { return op == Op::kWrite || op == Op::kWriteRow; }

double saved_number(const std::string& word) {
  if (word == "inf" || word == "-inf" || word == "nan" || word == "-nan") return std::stod(word);
  constexpr double kMost = std::numeric_limits<double>::max();
  return word == "-0" ? -0.0 : parse_number("a number", word, -kMost, kMost);
}

}  // namespace

std::string_view name_of(Op op) { return kOps.at(static_cast<std::size_t>(op)).name; }
std::size_t operand_count(Op op) { return kOps.at(static_cast<std::size_t>(op)).operands; }

Op op_named(std::string_view name) {
  const auto* found =
      std::find_if(kOps.begin(), kOps.end(), [&](auto& info) { return info.name == name; });
  if (found == kOps.end()) throw InputError("a rule has no operation " + quote(name));
  return static_cast<Op>(found - kOps.begin());
}

RuleProgram::RuleProgram(std::string name, const std::vector<std::string>& tables,
                         std::vector<OwnSetting> settings)
    : name_(std::move(name)), tables_{"q", "visits"}, settings_(std::move(settings)) {
  check_name("a rule's name", name_, "_-.");
  if (tables.size() > kMaxRuleTables || settings_.size() > kMaxParameters) {
    throw InputError(fmt::format("a rule can have at most {} tables and {} settings of its own",
                                 kMaxRuleTables, kMaxParameters));
  }
  std::set<std::string_view> taken = {"q", "visits"};
  for (Op op = {}; op <= Op::kNextPolicy; op = Op(static_cast<int>(op) + 1)) {
    if (op != Op::kConstant && op != Op::kSetting) taken.insert(name_of(op));
  }
  for (const std::string& table : tables) {
    check_name("a table's name", table, "_");
    if (!taken.insert(table).second) {
      throw InputError(fmt::format("a step already has t.{}; give the table another name", table));
    }
    tables_.push_back(table);
  }
  taken.clear();
  for (const auto& [setting, usual] : settings_) {
    check_name("a setting's name", setting, "_");
    parse_number("the default of " + setting, fmt::to_string(usual), -1e100, 1e100);
    if (!taken.insert(setting).second) throw InputError("two settings are named " + setting);
  }
}

void RuleProgram::check_number(const Operation& operation) const {
  const auto [op, number] = std::pair(operation.op, operation.number);
  const std::size_t choices = op == Op::kSetting ? settings_.size()
                              : op >= Op::kRead  ? tables_.size()
                                                 : 1;
  if (op != Op::kConstant && !(number >= 0 && number < choices && number == std::floor(number))) {
    throw InputError(fmt::format("{} has no number {}", name_of(op), number));
  }
  if (writes(op) && number == kVisitsTable) {
    throw InputError("t.visits is counted by qtab and cannot be written; declare a table for it");
  }
}

void RuleProgram::check_shapes(const Operation& operation) const {
  const Op op = operation.op;
  for (std::size_t i = 0; op >= Op::kMax && i < operation.operands.size(); ++i) {
    const bool row = is_row_[operation.operands[i]];
    if (op <= Op::kPick && i == 0) {
      if (row) continue;
      throw InputError(fmt::format("{} needs a row, such as t.q[t.state], and this is one number",
                                   op == Op::kPick ? "an index" : name_of(op)));
    }
    if (!row || (op == Op::kWriteRow && i == 1)) continue;
    throw InputError(op == Op::kWrite && i == 2
                         ? "a whole row cannot go into one entry; take its max, mean or sum"
                         : "an index must be one number, not a row");
  }
}

std::uint32_t RuleProgram::add(Operation operation) {
  if (operations_.size() == kMaxOperations) {
    throw InputError(fmt::format("a rule can have at most {} operations", kMaxOperations));
  }
  const Op op = operation.op;
  const auto& operands = operation.operands;
  const auto has_value = [&](std::uint32_t place) {
    return place < operations_.size() && !writes(operations_[place].op);
  };
  if (operands.size() != operand_count(op) ||
      !std::all_of(operands.begin(), operands.end(), has_value)) {
    throw InputError(fmt::format("{} needs {} earlier values", name_of(op), operand_count(op)));
  }
  check_number(operation);
  check_shapes(operation);
  const bool of_rows =
      std::any_of(operands.begin(), operands.end(), [&](auto place) { return is_row(place); });
  is_row_.push_back(op == Op::kReadRow || op == Op::kNextPolicy || (of_rows && op < Op::kMax));
  operations_.push_back(std::move(operation));
  return operations_.size() - 1;
}

// After the opening come the name, the tables, and the settings with their defaults, a line each.
// Then each operation is a line: its name, its source line, its number and its operands.
std::string RuleProgram::text() const {
  std::string text = fmt::format("{}{}\n{}\n", kOpening, name_,
                                 fmt::join(tables_.begin() + kFirstOwnTable, tables_.end(), " "));
  for (const auto& [setting, usual] : settings_) text += fmt::format("{} {} ", setting, usual);
  for (const auto& [op, operands, number, line] : operations_) {
    text += fmt::format("\n{} {} {} {}", name_of(op), line, number, fmt::join(operands, " "));
  }
  return text;
}

RuleProgram RuleProgram::parse(std::string_view text) {
  constexpr std::size_t kMostBytes = 100 * kMaxOperations;
  if (!text.starts_with(kOpening) || text.size() > kMostBytes) throw InputError("it is no rule");
  std::istringstream lines{std::string(text.substr(kOpening.size()))};
  const auto next_words = [&] {
    std::string line;
    std::getline(lines, line);
    std::istringstream stream(line);
    return std::vector<std::string>(std::istream_iterator<std::string>(stream), {});
  };
  std::string name;
  std::getline(lines, name);
  const std::vector<std::string> tables = next_words();
  std::vector<std::string> words = next_words();
  words.resize(words.size() + words.size() % 2);
  std::vector<OwnSetting> settings;
  for (std::size_t i = 0; i < words.size(); i += 2) {
    settings.push_back({words[i], saved_number(words[i + 1])});
  }
  RuleProgram program(name, tables, settings);
  const auto count = [](const std::string& word) {
    return static_cast<std::uint32_t>(parse_count("a place", word, 0, ~std::uint32_t{0}));
  };
  try {
    while (!lines.eof()) {
      words = next_words();
      words.resize(std::max<std::size_t>(words.size(), 3));
      Operation operation{op_named(words[0]), {}, saved_number(words[2]), count(words[1])};
      std::transform(words.begin() + 3, words.end(), std::back_inserter(operation.operands), count);
      program.add(std::move(operation));
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("operation {} of rule {}: {}", program.operations().size() + 1,
                                 name, error.what()));
  }
  return program;
}

}  // namespace qtab
