#pragma once

// What a user's rule computes with. Each use of a symbol adds an operation to a program.

#include <concepts>
#include <memory>

#include "qtab/rules/program.h"

namespace qtab {

/// A program that is being written, and the line of the user's source that is writing it.
struct RuleWriter {
  RuleProgram program;
  std::uint32_t line = 0;
};

/// A number, or a row with one for each allowed action, that is not known until a step is taken.
class Symbol {
 public:
  Symbol(double constant) : constant_(constant) {}

  /// Adds the operation. Throws `InputError` if it cannot be.
  static Symbol of(const std::shared_ptr<RuleWriter>& writer, Op op,
                   const std::vector<Symbol>& operands = {}, double number = 0);
  /// The same, in the program of the operands.
  static Symbol of(Op op, const std::vector<Symbol>& operands);

  Symbol max() const { return of(Op::kMax, {*this}); }
  Symbol min() const { return of(Op::kMin, {*this}); }
  Symbol sum() const { return of(Op::kSum, {*this}); }
  Symbol mean() const { return of(Op::kMean, {*this}); }
  Symbol argmax() const { return of(Op::kArgmax, {*this}); }
  Symbol argmin() const { return of(Op::kArgmin, {*this}); }
  Symbol operator[](const Symbol& action) const { return of(Op::kPick, {*this, action}); }

  using S = const Symbol&;
  friend Symbol operator+(S a, S b) { return of(Op::kAdd, {a, b}); }
  friend Symbol operator-(S a, S b) { return of(Op::kSubtract, {a, b}); }
  friend Symbol operator*(S a, S b) { return of(Op::kMultiply, {a, b}); }
  friend Symbol operator/(S a, S b) { return of(Op::kDivide, {a, b}); }
  friend Symbol operator-(S a) { return of(Op::kNegate, {a}); }
  friend Symbol operator<(S a, S b) { return of(Op::kLess, {a, b}); }
  friend Symbol operator<=(S a, S b) { return of(Op::kLessOrEqual, {a, b}); }
  friend Symbol operator>(S a, S b) { return b < a; }
  friend Symbol operator>=(S a, S b) { return b <= a; }
  friend Symbol operator==(S a, S b) { return of(Op::kEqual, {a, b}); }
  friend Symbol operator!=(S a, S b) { return of(Op::kUnequal, {a, b}); }
  friend Symbol operator!(S a) { return a == 0.0; }
  friend Symbol operator&&(S a, S b) { return where(a, b != 0.0, 0.0); }
  friend Symbol operator||(S a, S b) { return where(a, 1.0, b != 0.0); }
  friend Symbol where(S truth, S yes, S no) { return of(Op::kWhere, {truth, yes, no}); }
  friend Symbol minimum(S a, S b) { return of(Op::kMinimum, {a, b}); }
  friend Symbol maximum(S a, S b) { return of(Op::kMaximum, {a, b}); }
  friend Symbol abs(S a) { return of(Op::kAbs, {a}); }
  friend Symbol sqrt(S a) { return of(Op::kSqrt, {a}); }
  friend Symbol exp(S a) { return of(Op::kExp, {a}); }
  friend Symbol log(S a) { return of(Op::kLog, {a}); }
  friend Symbol floor(S a) { return of(Op::kFloor, {a}); }
  /// By multiplying for a small whole exponent, and else through `exp` and `log`.
  friend Symbol pow(S base, S exponent) { return base.raised_to(exponent); }

  Symbol& operator+=(S more) & { return *this = *this + more; }
  Symbol& operator-=(S less) & { return *this = *this - less; }
  Symbol& operator*=(S factor) & { return *this = *this * factor; }
  Symbol& operator/=(S divisor) & { return *this = *this / divisor; }

  template <std::same_as<bool> Truth>
  explicit operator Truth() const {
    static_assert(sizeof(Truth) == 0, "a rule cannot branch on a step's value; use where(c, a, b)");
  }

 private:
  Symbol raised_to(const Symbol& exponent) const;

  std::shared_ptr<RuleWriter> writer_;  ///< Null for a constant.
  std::uint32_t place_ = 0;
  double constant_ = 0;
};

/// `table(state, action)` is an entry and `table(state)` a row.
class SymbolTable {
 public:
  SymbolTable(std::shared_ptr<RuleWriter> writer, std::uint32_t number)
      : writer_(std::move(writer)), number_(number) {}

  /// An index is a state, or a state and an action.
  Symbol read(const std::vector<Symbol>& index) const;
  void write(std::vector<Symbol> index, const Symbol& value) const;

  class Entry;
  Entry operator()(const Symbol& state, const Symbol& action, int line = __builtin_LINE()) const;
  Entry operator()(const Symbol& state) const;

 private:
  std::shared_ptr<RuleWriter> writer_;
  std::uint32_t number_;
};

/// Assigning to it writes to the table. Once it has a name of its own, it is only a copy.
class SymbolTable::Entry : public Symbol {
 public:
  Entry(const SymbolTable& table, const std::vector<Symbol>& index)
      : Symbol(table.read(index)), table_(table), index_(index) {}
  Entry(const Entry&) = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator)
  void operator=(S value) && { table_.write(index_, value); }
  void operator=(const Entry& value) && { table_.write(index_, value); }
  // NOLINTEND(misc-unconventional-assign-operator)
  void operator+=(S more) && { table_.write(index_, *this + more); }
  void operator-=(S less) && { table_.write(index_, *this - less); }
  void operator*=(S factor) && { table_.write(index_, *this * factor); }
  void operator/=(S divisor) && { table_.write(index_, *this / divisor); }

 private:
  SymbolTable table_;
  std::vector<Symbol> index_;
};

/// A step, as a rule sees it. See docs/rules.md.
class SymbolicStep {
  std::shared_ptr<RuleWriter> writer_;

 public:
  explicit SymbolicStep(std::shared_ptr<RuleWriter> writer) : writer_(std::move(writer)) {}

  const Symbol state = Symbol::of(writer_, Op::kState);
  const Symbol action = Symbol::of(writer_, Op::kAction);
  const Symbol reward = Symbol::of(writer_, Op::kReward);
  const Symbol next_state = Symbol::of(writer_, Op::kNextState);
  const Symbol next_action = Symbol::of(writer_, Op::kNextAction);
  const Symbol next_policy = Symbol::of(writer_, Op::kNextPolicy);
  const Symbol terminated = Symbol::of(writer_, Op::kTerminated);
  const Symbol truncated = Symbol::of(writer_, Op::kTruncated);
  const Symbol alpha = Symbol::of(writer_, Op::kAlpha);
  const Symbol gamma = Symbol::of(writer_, Op::kGamma);
  const SymbolTable q{writer_, kQTable};
  const SymbolTable visits{writer_, kVisitsTable};

  /// A new draw from 0 up to 1.
  Symbol uniform() const { return Symbol::of(writer_, Op::kUniform); }
  /// By name, of those that the rule declared. They throw `InputError`.
  SymbolTable table(std::string_view name) const;
  Symbol setting(std::string_view name) const;
};

}  // namespace qtab
