#pragma once

// A user's rule, as data: the operations that its function made when it was called on symbols.

#include <cstdint>
#include <string>
#include <vector>

#include "qtab/model/errors.h"

namespace qtab {

inline constexpr std::size_t kMaxOperations = 1'000;
inline constexpr std::size_t kMaxRuleTables = 16;

// clang-format off
enum class Op : std::uint8_t {
  // What a step gives.
  kState, kAction, kReward, kNextState, kNextAction, kTerminated, kTruncated, kAlpha, kGamma,
  kConstant, kSetting, kUniform, kNextPolicy,
  // Of numbers, or entry by entry of rows. A truth is 1 or 0.
  kAdd, kSubtract, kMultiply, kDivide, kMinimum, kMaximum, kLess, kLessOrEqual, kEqual, kUnequal,
  kNegate, kAbs, kSqrt, kExp, kLog, kFloor, kWhere,
  // A number from a row.
  kMax, kMin, kSum, kMean, kArgmax, kArgmin, kPick,
  // Their operands are a state, an action unless a whole row is meant, and any value to write.
  kRead, kReadRow, kWrite, kWriteRow,
  // Short cuts that `compile` finds: a row's greatest value, and the value of the step's own pair.
  kBest, kOwnValue,
};
// clang-format on

std::string_view name_of(Op op);
std::size_t operand_count(Op op);
/// Throws `InputError` if there is none.
Op op_named(std::string_view name);

/// A table is q, the visits, or one of the rule's own, which are numbered on from there.
inline constexpr std::uint32_t kQTable = 0;
inline constexpr std::uint32_t kVisitsTable = 1;
inline constexpr std::uint32_t kFirstOwnTable = 2;

struct Operation {
  Op op;
  std::vector<std::uint32_t> operands = {};  ///< The places of earlier operations.
  double number = 0;                         ///< The constant, or which table or setting is meant.
  std::uint32_t line = 0;                    ///< In the user's source; 0 if it is unknown.
};

/// Whatever it holds has been checked, so it is safe to run. Every fault is an `InputError`.
class RuleProgram {
 public:
  struct OwnSetting {
    std::string name;
    double usual;
  };

  RuleProgram(std::string name, const std::vector<std::string>& tables,
              std::vector<OwnSetting> settings);

  /// Returns its place.
  std::uint32_t add(Operation operation);

  const std::string& name() const { return name_; }
  /// By number, so "q" and "visits" come first.
  const std::vector<std::string>& tables() const { return tables_; }
  const std::vector<OwnSetting>& settings() const { return settings_; }
  const std::vector<Operation>& operations() const { return operations_; }
  bool is_row(std::uint32_t place) const { return is_row_[place]; }

  /// Lines that `parse` reads back. They start with `kOpening`.
  std::string text() const;
  static RuleProgram parse(std::string_view text);
  static constexpr std::string_view kOpening = "qtab rule\n";

 private:
  void check_number(const Operation& operation) const;
  void check_shapes(const Operation& operation) const;

  std::string name_;
  std::vector<std::string> tables_;
  std::vector<OwnSetting> settings_;
  std::vector<Operation> operations_;
  std::vector<bool> is_row_;
};

}  // namespace qtab
