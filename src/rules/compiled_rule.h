#pragma once

#include <array>

#include "qtab/rules/program.h"

namespace qtab {

/// Where a value is kept while a rule runs. Numbers and rows are counted apart.
struct Slot {
  std::uint16_t place = 0;
  bool row = false;
};

/// The first slots hold what the step gives, in the order of `Op`, and then its pair's value.
constexpr Slot slot_of(Op input) {
  return {input == Op::kOwnValue ? std::uint16_t(Op::kConstant) : std::uint16_t(input)};
}

struct Instruction {
  Op op;
  Slot out = {};
  std::array<Slot, 3> in = {};
  /// For the row that is taken in: one that has `kForbidden` just where its entries do not count.
  Slot allowed = {};
  std::uint16_t table = 0;
  bool follows_next_state = false;  ///< Whether its state is worked out from the next one.
  std::uint32_t line = 0;
  double constant = 0;  ///< Or the number of a setting.
};

/// A program in the form that the back ends run. Each slot is written once a step.
struct CompiledRule {
  RuleProgram program;
  std::vector<Instruction> constants = {};  ///< And settings: what is the same at every step.
  std::vector<Instruction> instructions = {};
  std::size_t numbers = 0;
  std::size_t rows = 0;
  std::uint64_t used = 0;  ///< A bit for each kind of operation.
  bool reads_visits = false;
  /// Whether it needs `kState`, `kAction` and the like as numbers, and not just as indices.
  bool counts_indices = false;

  bool uses(Op op) const { return (used >> static_cast<int>(op) & 1) != 0; }
  /// The instruction that works out this number; null if it is given or constant.
  const Instruction* maker_of(Slot number) const;
  /// How many values a run needs to work in, with rows of this width. Two rows are spare.
  std::size_t room(std::size_t width) const { return numbers + (rows + 2) * width; }
  std::size_t own_tables() const { return program.tables().size() - kFirstOwnTable; }
};

/// Works out nothing twice, and nothing that is never used. Throws `InputError` if it writes no q.
CompiledRule compile(RuleProgram program);

/// What went wrong in one run's step.
struct RuleFault {
  enum Kind { kState, kAction, kNotAllowed, kNotFinite } kind;
  double state;
  double action;
  double value;  ///< What was to be written, or how many states or actions there are.
  std::uint64_t seed;
  std::uint64_t episode;
  std::uint64_t step;
};

[[noreturn]] void refuse_step(const CompiledRule& rule, const Instruction& instruction,
                              const RuleFault& fault);

}  // namespace qtab
