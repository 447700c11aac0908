#include "qtab/rules/symbol.h"

#include <algorithm>
#include <cmath>

namespace qtab {
namespace {

std::uint32_t place_among(const char* what, std::string_view name,
                          const std::vector<std::string>& names) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw InputError(unknown_name(what, name, names));
  return found - names.begin();
}

void check_index(const std::vector<Symbol>& index) {
  if (index.size() == 1 || index.size() == 2) return;
  throw InputError("a table takes a state, or a state and an action");
}

}  // namespace

Symbol Symbol::of(const std::shared_ptr<RuleWriter>& writer, Op op,
                  const std::vector<Symbol>& operands, double number) {
  Operation operation{op, {}, number, writer->line};
  for (const Symbol& operand : operands) {
    if (operand.writer_ && operand.writer_ != writer) {
      throw InputError("a value is kept from another call; a rule remembers only in its tables");
    }
    operation.operands.push_back(operand.writer_
                                     ? operand.place_
                                     : writer->program.add({Op::kConstant, {}, operand.constant_}));
  }
  Symbol result(0.0);
  result.writer_ = writer;
  result.place_ = writer->program.add(std::move(operation));
  return result;
}

Symbol Symbol::of(Op op, const std::vector<Symbol>& operands) {
  for (const Symbol& operand : operands) {
    if (operand.writer_) return of(operand.writer_, op, operands);
  }
  throw InputError("work out constants as plain numbers, before they become symbols");
}

Symbol Symbol::raised_to(const Symbol& exponent) const {
  constexpr double kMostMultiplied = 16;
  const double power = exponent.constant_;
  if (exponent.writer_) {
    return where(exponent == 0.0, 1.0, exp(exponent * of(exponent.writer_, Op::kLog, {*this})));
  }
  if (power < 0) return 1.0 / raised_to(-power);
  if (power == 0.5) return sqrt(*this);
  if (power != std::floor(power) || power > kMostMultiplied) return exp(exponent * log(*this));
  if (power == 0) return where(*this, 1.0, 1.0);  // A row stays a row.
  return power == 1 ? *this : raised_to(power - 1) * *this;
}

Symbol SymbolTable::read(const std::vector<Symbol>& index) const {
  check_index(index);
  return Symbol::of(writer_, index.size() == 1 ? Op::kReadRow : Op::kRead, index, number_);
}

void SymbolTable::write(std::vector<Symbol> index, const Symbol& value) const {
  check_index(index);
  index.push_back(value);
  Symbol::of(writer_, index.size() == 2 ? Op::kWriteRow : Op::kWrite, index, number_);
}

SymbolTable::Entry SymbolTable::operator()(const Symbol& state, const Symbol& action,
                                           int line) const {
  writer_->line = line;
  return {*this, {state, action}};
}

SymbolTable::Entry SymbolTable::operator()(const Symbol& state) const { return {*this, {state}}; }

SymbolTable SymbolicStep::table(std::string_view name) const {
  return {writer_, place_among("table", name, writer_->program.tables())};
}

Symbol SymbolicStep::setting(std::string_view name) const {
  std::vector<std::string> names;
  for (const auto& setting : writer_->program.settings()) names.push_back(setting.name);
  return Symbol::of(writer_, Op::kSetting, {}, place_among("setting", name, names));
}

}  // namespace qtab
