#include "view/working_text.h"

#include <fmt/format.h>

#include "qtab/view/text.h"
#include "rules/compiled_rule.h"

namespace qtab {
namespace {

enum Binding { kComparison, kSum, kProduct, kAtom };

/// A value that is used twice is written twice, so the text could double with each operation.
constexpr int kMostShown = 24;

class WorkingWriter {
 public:
  explicit WorkingWriter(const Working& working) : working_(working) {}

  /// In brackets if it binds less tightly than `least`.
  std::string text(Slot slot, int least, bool leads) {
    const Instruction* maker = working_.rule->maker_of(slot);
    const bool computed = maker != nullptr && maker->op >= Op::kAdd && maker->op <= Op::kWhere;
    if (!computed || ++shown_ > kMostShown) {
      const double value = working_.values[slot.place];
      return leads ? number_text(value) : operand_text(value);
    }
    const auto [a, b, c] = maker->in;
    if (maker->op == Op::kWhere) return text(working_.values[a.place] != 0 ? b : c, least, leads);
    const auto [sign, binding] = operator_of(maker->op);
    if (binding != kAtom) {
      const bool bracketed = binding < least;
      std::string joined = text(a, binding, leads || bracketed) + sign;
      joined += text(b, binding + 1, false);
      return bracketed ? '(' + joined + ')' : joined;
    }
    std::string call = sign + ('(' + text(a, kComparison, true));
    if (operand_count(maker->op) == 2) call += ", " + text(b, kComparison, true);
    return call + ')';
  }

 private:
  static std::pair<std::string, Binding> operator_of(Op op) {
    // clang-format off
    switch (op) {
      case Op::kAdd: return {" + ", kSum};
      case Op::kSubtract: return {" - ", kSum};
      case Op::kMultiply: return {" × ", kProduct};
      case Op::kDivide: return {" / ", kProduct};
      case Op::kLess: return {" < ", kComparison};
      case Op::kLessOrEqual: return {" ≤ ", kComparison};
      case Op::kEqual: return {" is ", kComparison};
      case Op::kUnequal: return {" ≠ ", kComparison};
      case Op::kNegate: return {"-", kAtom};
      case Op::kAbs: return {"abs", kAtom};
      default: return {std::string(name_of(op)), kAtom};
    }
    // clang-format on
  }

  const Working& working_;
  int shown_ = 0;
};

}  // namespace

std::string operand_text(double value) {
  return value < 0 ? "(" + number_text(value) + ")" : number_text(value);
}

std::string working_text(const Working& working) {
  if (working.write == nullptr || working.write->op != Op::kWrite) return "";
  WorkingWriter writer(working);
  const Slot written = working.write->in[2];
  const std::string text = writer.text(written, kSum, true);
  return text == number_text(working.values[written.place]) ? "" : text;
}

}  // namespace qtab
