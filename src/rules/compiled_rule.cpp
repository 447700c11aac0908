#include "rules/compiled_rule.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <tuple>

namespace qtab {
namespace {

struct Node {
  Operation operation;
  bool row = false;
  std::uint32_t allowed = 0;  ///< For a row: the node whose forbidden entries are its own.
  std::uint32_t version = 0;  ///< For a read: how often its table had been written.
  bool follows_next_state = false;
};

/// Lists each distinct value once, in a form that is quick to work out.
class Simplifier {
 public:
  explicit Simplifier(const RuleProgram& program) : versions_(program.tables().size()) {
    std::vector<std::uint32_t> places;
    for (Operation operation : program.operations()) {
      for (std::uint32_t& operand : operation.operands) operand = places[operand];
      const bool row = program.is_row(places.size());
      places.push_back(add({shortened(std::move(operation)), row}));
    }
  }

  std::vector<Node> nodes;

 private:
  Op op_at(std::uint32_t place) const { return nodes[place].operation.op; }

  /// A row that is read only for its greatest value, or for one entry, need not be copied.
  Operation shortened(Operation operation) const {
    auto& [op, operands, number, line] = operation;
    if ((op == Op::kMax || op == Op::kPick) && op_at(operands[0]) == Op::kReadRow) {
      const Node& row = nodes[operands[0]];
      const auto table = static_cast<std::size_t>(row.operation.number);
      if (table != kVisitsTable && row.version == versions_[table]) {
        op = op == Op::kMax ? Op::kBest : Op::kRead;
        operands[0] = row.operation.operands[0];
        number = row.operation.number;
      }
    }
    const bool untouched = op == Op::kRead && number == kQTable && versions_[kQTable] == 0;
    if (untouched && op_at(operands[0]) == Op::kState && op_at(operands[1]) == Op::kAction) {
      return {Op::kOwnValue};
    }
    return operation;
  }

  /// Rows of different states have only those entries that both allow.
  std::uint32_t allowed_in_both(std::uint32_t one, std::uint32_t other) {
    const auto state_of = [&](std::uint32_t row) -> std::int64_t {
      if (op_at(row) == Op::kNextPolicy) return -1;
      if (op_at(row) != Op::kReadRow) return row;
      const std::uint32_t state = nodes[row].operation.operands[0];
      return op_at(state) == Op::kNextState ? -1 : std::int64_t{state};
    };
    if (state_of(one) == state_of(other)) return one;
    const std::uint32_t both = find_or_add({{Op::kMinimum, {one, other}}, true});
    return nodes[both].allowed = both;
  }

  std::uint32_t add(Node node) {
    const Op op = node.operation.op;
    bool of_rows = false;
    node.follows_next_state = op == Op::kNextState;
    for (const std::uint32_t operand : node.operation.operands) {
      node.follows_next_state |= op < Op::kMax && nodes[operand].follows_next_state;
      if (!nodes[operand].row) continue;
      const std::uint32_t allowed = nodes[operand].allowed;
      node.allowed = of_rows ? allowed_in_both(node.allowed, allowed) : allowed;
      of_rows = true;
    }
    if (op >= Op::kRead) {
      std::uint32_t& version = versions_[static_cast<std::size_t>(node.operation.number)];
      node.version = op == Op::kWrite || op == Op::kWriteRow ? ++version : version;
    }
    if (op == Op::kUniform) node.version = nodes.size();
    const std::uint32_t place = find_or_add(node);
    if (node.row && !of_rows) nodes[place].allowed = place;
    return place;
  }

  std::uint32_t find_or_add(const Node& node) {
    const auto& [op, operands, number, line] = node.operation;
    const auto [entry, added] = known_.try_emplace(
        {op, operands, std::bit_cast<std::uint64_t>(number), node.version}, nodes.size());
    if (added) nodes.push_back(node);
    return entry->second;
  }

  std::vector<std::uint32_t> versions_;
  std::map<std::tuple<Op, std::vector<std::uint32_t>, std::uint64_t, std::uint32_t>, std::uint32_t>
      known_;
};

bool takes_a_row(const Node& node, const std::vector<Node>& nodes) {
  const auto& operands = node.operation.operands;
  return !node.row &&
         std::any_of(operands.begin(), operands.end(), [&](auto i) { return nodes[i].row; });
}

/// Writes and draws, and all that they depend on.
std::vector<bool> needed_among(const std::vector<Node>& nodes) {
  std::vector<bool> needed(nodes.size());
  for (std::size_t i = nodes.size(); i-- > 0;) {
    const Op op = nodes[i].operation.op;
    if (!needed[i] && op != Op::kWrite && op != Op::kWriteRow && op != Op::kUniform) continue;
    needed[i] = true;
    for (const std::uint32_t operand : nodes[i].operation.operands) needed[operand] = true;
    if (takes_a_row(nodes[i], nodes)) needed[nodes[i].allowed] = true;
  }
  return needed;
}

/// Whether this operand is an index that the back ends have at hand.
bool is_given_index(Op op, std::size_t operand, Op given) {
  if (op < Op::kRead) return false;
  if (operand == 0) return given == Op::kState || given == Op::kNextState;
  return operand == 1 && op != Op::kWriteRow && (given == Op::kAction || given == Op::kNextAction);
}

}  // namespace

const Instruction* CompiledRule::maker_of(Slot number) const {
  for (const Instruction& instruction : instructions) {
    if (!instruction.out.row && instruction.out.place == number.place) return &instruction;
  }
  return nullptr;
}

CompiledRule compile(RuleProgram program) {
  const std::vector<Node> nodes = Simplifier(program).nodes;
  const std::vector<bool> needed = needed_among(nodes);
  CompiledRule rule{.program = std::move(program), .numbers = slot_of(Op::kOwnValue).place + 1U};
  std::vector<Slot> slots(nodes.size());
  bool writes_q = false;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const auto& [op, operands, number, line] = nodes[i].operation;
    if (!needed[i]) continue;
    rule.used |= std::uint64_t{1} << static_cast<int>(op);
    if (op < Op::kConstant || op == Op::kOwnValue) {
      slots[i] = slot_of(op);
      continue;
    }
    slots[i] = {std::uint16_t(nodes[i].row ? rule.rows++ : rule.numbers++), nodes[i].row};
    Instruction instruction{op, slots[i], {}, slots[nodes[i].allowed], 0, false, line, number};
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Op given = nodes[operands[k]].operation.op;
      instruction.in[k] = slots[operands[k]];
      rule.counts_indices |=
          given <= Op::kTruncated && given != Op::kReward && !is_given_index(op, k, given);
    }
    if (op >= Op::kRead) {
      instruction.table = static_cast<std::uint16_t>(number);
      instruction.follows_next_state = nodes[operands[0]].follows_next_state;
      rule.reads_visits |= number == kVisitsTable;
      writes_q |= number == kQTable && (op == Op::kWrite || op == Op::kWriteRow);
    }
    const bool constant = op == Op::kConstant || op == Op::kSetting;
    (constant ? rule.constants : rule.instructions).push_back(instruction);
  }
  if (writes_q) return rule;
  throw InputError(fmt::format(
      "rule {} never writes to t.q, which the agent acts on. A value that is read is a copy, so "
      "assign to the table itself",
      rule.program.name()));
}

void refuse_step(const CompiledRule& rule, const Instruction& instruction, const RuleFault& fault) {
  const bool bad_state = fault.kind == RuleFault::kState;
  const std::string cause =
      fault.kind == RuleFault::kNotFinite
          ? fmt::format("it would write {} to {}[{}, {}]",
                        std::isnan(fault.value) ? "NaN" : fmt::to_string(fault.value),
                        rule.program.tables()[instruction.table], fault.state, fault.action)
      : fault.kind == RuleFault::kNotAllowed
          ? fmt::format(
                "action {} is not allowed {}", fault.action,
                std::isnan(fault.state) ? "in that row" : fmt::format("in state {}", fault.state))
          : fmt::format("{} {} is out of range: it must be a whole number from 0 to {}",
                        bad_state ? "state" : "action", bad_state ? fault.state : fault.action,
                        fault.value - 1);
  throw InputError(
      fmt::format("rule {}{}: at step {} of episode {}, with seed {}, {}", rule.program.name(),
                  instruction.line > 0 ? fmt::format(", line {}", instruction.line) : "",
                  fault.step, fault.episode, fault.seed, cause));
}

}  // namespace qtab
