#pragma once

// Runs a user's rule on one step of some runs. Each instruction goes over all of them before the
// next begins, as in a column database, so that lanes pay for its dispatch only once.
//
// The `Host` is a back end. Its runs come in `vectors()` groups, and `v` numbers a group. It knows
// a state by a handle of its own choice.

#include "backends/rule_arithmetic.h"
#include "qtab/learn/detail/progress.h"
#include "rules/compiled_rule.h"

namespace qtab {

/// What the engine has settled of a step before the rule runs.
template <class L>
struct TakenStep {
  using Word = typename L::Word;
  Word here;  ///< The handles of the two states.
  Word next;
  Word pair;  ///< `here` and `action` in one, for a host that has a use for it.
  Word action;
  Word next_action;
  Word next_state;
  typename L::Mask terminated;
  typename L::Mask truncated;
};

template <class L, class Host>
class RuleMachine {
  using Real = typename L::Real;
  using Word = typename L::Word;
  using Mask = typename L::Mask;

 public:
  /// `room` has `rule.room(width)` values for each of the host's `kMostVectors`.
  QTAB_INLINE RuleMachine(const CompiledRule& rule, const Host& host, Real* room)
      : rule_(rule), host_(host), numbers_(room), rows_(room + rule.numbers * Host::kMostVectors) {}

  QTAB_INLINE void set_constants(std::size_t v, const Hyperparameters<L>& hyper) const {
    number(slot_of(Op::kGamma), v) = hyper.gamma;
    for (const Instruction& constant : rule_.constants) {
      number(constant.out, v) = constant.op == Op::kConstant
                                    ? Real(constant.constant)
                                    : hyper.parameters[static_cast<int>(constant.constant)];
    }
  }

  QTAB_INLINE static void set_step(Real* room, std::size_t v, Real reward, Real alpha,
                                   Real own_value) {
    room[slot_of(Op::kReward).place * Host::kMostVectors + v] = reward;
    room[slot_of(Op::kAlpha).place * Host::kMostVectors + v] = alpha;
    room[slot_of(Op::kOwnValue).place * Host::kMostVectors + v] = own_value;
  }

  QTAB_INLINE void run() const {
    for (std::size_t v = 0; rule_.counts_indices && v < host_.vectors(); ++v) count_indices(v);
    for (const Instruction& instruction : rule_.instructions) carry_out(instruction);
  }

 private:
  QTAB_INLINE Real& number(Slot slot, std::size_t v) const {
    return numbers_[slot.place * Host::kMostVectors + v];
  }
  QTAB_INLINE Real* row(Slot slot, std::size_t v) const {
    return rows_ + (slot.place * Host::kMostVectors + v) * host_.width();
  }
  QTAB_INLINE Real* spare_row(std::size_t which) const {
    return rows_ + (rule_.rows * Host::kMostVectors + which) * host_.width();
  }
  QTAB_INLINE static Real truth(Mask mask) { return where(mask, Real(1.0), Real(0.0)); }
  QTAB_INLINE static bool is(Slot slot, Op input) { return slot.place == slot_of(input).place; }

  QTAB_INLINE void count_indices(std::size_t v) const {
    using rule_arithmetic::as_number;
    const TakenStep<L>& step = host_.step(v);
    number(slot_of(Op::kState), v) = host_.state_of(v, step.here);
    number(slot_of(Op::kAction), v) = as_number(step.action);
    number(slot_of(Op::kNextState), v) = as_number(step.next_state);
    number(slot_of(Op::kNextAction), v) = as_number(step.next_action);
    number(slot_of(Op::kTerminated), v) = truth(step.terminated);
    number(slot_of(Op::kTruncated), v) = truth(step.truncated);
  }

  template <Op kOp>
  QTAB_INLINE static Real result_of(Real a, Real b, Real c) {
    using namespace rule_arithmetic;
    if constexpr (kOp == Op::kAdd) return a + b;
    if constexpr (kOp == Op::kSubtract) return a - b;
    if constexpr (kOp == Op::kMultiply) return a * b;
    if constexpr (kOp == Op::kDivide) return a / b;
    if constexpr (kOp == Op::kMinimum) return lesser_of(a, b);
    if constexpr (kOp == Op::kMaximum) return greater_of(a, b);
    if constexpr (kOp == Op::kLess) return truth(a < b);
    if constexpr (kOp == Op::kLessOrEqual) return truth(a <= b);
    if constexpr (kOp == Op::kEqual) return truth(a == b);
    if constexpr (kOp == Op::kUnequal) return truth(!(a == b));
    if constexpr (kOp == Op::kNegate) return -a;
    if constexpr (kOp == Op::kAbs) return magnitude(a);
    if constexpr (kOp == Op::kSqrt) return square_root(a);
    if constexpr (kOp == Op::kExp) return any_exponential(a);
    if constexpr (kOp == Op::kLog) return any_logarithm(a);
    if constexpr (kOp == Op::kFloor) return rounded_down(a);
    if constexpr (kOp == Op::kWhere) return where(a == 0.0, c, b);
  }

  template <Op kOp>
  QTAB_INLINE void compute(const Instruction& it) const {
    const auto [a, b, c] = it.in;
    if (!it.out.row) [[likely]] {
      Real* out = &number(it.out, 0);
      const Real* in[] = {&number(a, 0), &number(b, 0), &number(c, 0)};
      if (kOp <= Op::kMultiply &&
          host_.vectors() == Host::kMostVectors) {  // A count that is known unrolls.
#pragma GCC unroll 8
        for (std::size_t v = 0; v < Host::kMostVectors; ++v)
          out[v] = result_of<kOp>(in[0][v], in[1][v], in[2][v]);
        return;
      }
      for (std::size_t v = 0; v < host_.vectors(); ++v) {
        out[v] = result_of<kOp>(in[0][v], in[1][v], in[2][v]);
      }
      return;
    }
    for (std::size_t v = 0; v < host_.vectors(); ++v) {
      Real* out = row(it.out, v);
      const Real* in[] = {first_of(a, v), first_of(b, v), first_of(c, v)};
      for (std::size_t i = 0; i < host_.actions(); ++i) {
        out[i] = result_of<kOp>(in[0][i * a.row], in[1][i * b.row], in[2][i * c.row]);
      }
    }
  }
  QTAB_INLINE const Real* first_of(Slot slot, std::size_t v) const {
    return slot.row ? row(slot, v) : &number(slot, v);
  }

  template <Op kOp>
  QTAB_INLINE void reduce(const Instruction& it) const {
    using namespace rule_arithmetic;
    constexpr bool kSums = kOp == Op::kSum || kOp == Op::kMean;
    constexpr bool kGreatest = kOp == Op::kMax || kOp == Op::kArgmax;
    for (std::size_t v = 0; v < host_.vectors(); ++v) {
      const Real* values = row(it.in[0], v);
      const Real* allowed = row(it.allowed, v);
      Real found = kSums ? 0 : kGreatest ? -kInfinite : kInfinite;
      Real count = 0.0;
      Real place = 0.0;
      for (std::size_t a = 0; a < host_.actions(); ++a) {
        const Real x = values[a];
        const Mask counts = allowed[a] >= kLowestAllowed;
        const Real with_it = kSums       ? found + x
                             : kGreatest ? greater_of(x, found)
                                         : lesser_of(x, found);
        // As in NumPy, the first NaN is both the greatest and the least.
        const Mask leads = count == 0.0 || (is_number(found) && !(with_it == found));
        place = where(counts && leads, Real(static_cast<double>(a)), place);
        found = where(counts, with_it, found);
        count = where(counts, count + 1.0, count);
      }
      constexpr bool kPlace = kOp == Op::kArgmax || kOp == Op::kArgmin;
      number(it.out, v) = kPlace ? place : kOp == Op::kMean ? found / count : found;
    }
  }

  /// Throws if a run that counts is `faulty`. An idle lane goes on, so callers keep it in bounds.
  QTAB_INLINE void refuse_if(Mask faulty, const Instruction& it, std::size_t v,
                             RuleFault::Kind kind, Word handle, Word action, Real value) const {
    if (!any(faulty)) [[likely]] {
      return;
    }
    const Real state =
        it.op == Op::kPick ? Real(rule_arithmetic::kNotANumber) : host_.state_of(v, handle);
    host_.refuse(faulty, it, v, kind, state, rule_arithmetic::as_number(action), value);
  }

  QTAB_INLINE Word checked_index(const Instruction& it, std::size_t operand, std::size_t v,
                                 Mask unused) const {
    const Real index = number(it.in[operand], v);
    const auto count = static_cast<double>(operand == 0 ? host_.states() : host_.actions());
    const Mask sound = rule_arithmetic::is_index(index, count);
    if (any(!sound && !unused)) [[unlikely]] {
      host_.refuse(!sound && !unused, it, v, operand == 0 ? RuleFault::kState : RuleFault::kAction,
                   index, index, count);
    }
    return where(sound, rule_arithmetic::as_index(index), Word(0U));
  }

  struct Place {
    Word handle;
    Mask ended;  ///< Whether it is reached through the next state of a terminated step.
  };

  QTAB_INLINE Place state_in(const Instruction& it, std::size_t v) const {
    const TakenStep<L>& step = host_.step(v);
    if (is(it.in[0], Op::kState)) return {step.here, Mask(false)};
    if (is(it.in[0], Op::kNextState)) return {step.next, step.terminated};
    const Word state = checked_index(it, 0, v, Mask(false));
    return {host_.handle_of(v, state),
            Mask(it.follows_next_state) && step.terminated && state == step.next_state};
  }

  QTAB_INLINE Word action_in(const Instruction& it, std::size_t v, Mask unused) const {
    if (is(it.in[1], Op::kAction)) return host_.step(v).action;
    if (is(it.in[1], Op::kNextAction)) return host_.step(v).next_action;
    return checked_index(it, 1, v, unused);
  }

  QTAB_INLINE void read(const Instruction& it, std::size_t v) const {
    const auto [handle, ended] = state_in(it, v);
    const Word action = action_in(it, v, ended);
    const Real value = where(ended, Real(0.0), host_.read(it.table, handle, action));
    refuse_if(value == kForbidden, it, v, RuleFault::kNotAllowed, handle, action, value);
    number(it.out, v) = value;
  }

  /// A row has `kForbidden` where an action is not allowed, but all are after the end.
  QTAB_INLINE void read_row(std::size_t table, const Place& place, Real* out) const {
    host_.read_row(table, place.handle, out);
    if (table == kVisitsTable) mask_like_q(place, out);
    for (std::size_t a = 0; a < host_.actions(); ++a)
      out[a] = where(place.ended, Real(0.0), out[a]);
  }

  QTAB_INLINE void mask_like_q(const Place& place, Real* out) const {
    Real* q = spare_row(0);
    host_.read_row(kQTable, place.handle, q);
    for (std::size_t a = 0; a < host_.actions(); ++a)
      out[a] = where(q[a] == kForbidden, q[a], out[a]);
  }

  QTAB_INLINE void next_policy(const Instruction& it, std::size_t v) const {
    const TakenStep<L>& step = host_.step(v);
    Real* out = row(it.out, v);
    Real* q = spare_row(0);
    host_.read_row(kQTable, step.next, q);
    host_.next_policy(v, RowView<Real>{q, host_.width()}, out);
    for (std::size_t a = 0; a < host_.actions(); ++a) {
      out[a] = where(step.terminated, Real(0.0), where(q[a] == kForbidden, q[a], out[a]));
    }
  }

  QTAB_INLINE void pick(const Instruction& it, std::size_t v) const {
    const Word action = checked_index(it, 1, v, Mask(false));
    const Real allowed = value_of(RowView<Real>{row(it.allowed, v), host_.actions()}, action);
    refuse_if(allowed == kForbidden, it, v, RuleFault::kNotAllowed, action, action, allowed);
    number(it.out, v) = value_of(RowView<Real>{row(it.in[0], v), host_.actions()}, action);
  }

  QTAB_INLINE void put(const Instruction& it, std::size_t v, Word handle, Word action, Real value,
                       Mask dropped) const {
    const Mask finite = rule_arithmetic::magnitude(value) < rule_arithmetic::kInfinite;
    refuse_if(!finite && !dropped, it, v, RuleFault::kNotFinite, handle, action, value);
    // Tables hold no -0, which some back ends would take for no change.
    host_.write(it, handle, action, value + 0.0, dropped || !finite);
  }

  /// The usual write: of finite values, to the step's own pair. Returns whether this is one.
  QTAB_INLINE bool wrote_own_pair(const Instruction& it) const {
    if (!is(it.in[0], Op::kState) || !is(it.in[1], Op::kAction)) return false;
    Real* const values = &number(it.in[2], 0);
    Mask finite(true);
    for (std::size_t v = 0; v < host_.vectors(); ++v) {
      finite = finite && rule_arithmetic::magnitude(values[v]) < rule_arithmetic::kInfinite;
    }
    if (any(!finite)) return false;
    Real* const written = &number(it.out, 0);
    for (std::size_t v = 0; v < host_.vectors(); ++v) written[v] = values[v] + 0.0;
    host_.write_own_pairs(it, written);
    return true;
  }

  QTAB_INLINE void write(const Instruction& it, std::size_t v) const {
    const Real value = number(it.in[2], v);
    const auto [handle, ended] = state_in(it, v);
    const Word action = action_in(it, v, ended);
    const Mask forbidden = host_.read(it.table, handle, action) == kForbidden;
    refuse_if(forbidden && !ended, it, v, RuleFault::kNotAllowed, handle, action, value);
    put(it, v, handle, action, value, ended || forbidden);
  }

  QTAB_INLINE void write_row(const Instruction& it, std::size_t v) const {
    const auto [handle, ended] = state_in(it, v);
    const Slot given = it.in[1];
    Real* old = spare_row(1);
    host_.read_row(it.table, handle, old);
    for (std::size_t a = 0; a < host_.actions(); ++a) {
      const Real allowed = given.row ? smaller(old[a], row(it.allowed, v)[a]) : old[a];
      put(it, v, handle, Word(a), first_of(given, v)[a * given.row],
          ended || allowed == kForbidden);
    }
  }

  /// A width of 0 is any width.
  template <std::size_t kWidth>
  QTAB_INLINE void best(const Instruction& it) const {
    Real* const out = &number(it.out, 0);
    const std::size_t table = it.table;
    if (is(it.in[0], Op::kNextState)) [[likely]] {
      for (std::size_t v = 0; v < host_.vectors(); ++v) {
        const TakenStep<L>& step = host_.step(v);
        out[v] = where(step.terminated, Real(0.0),
                       host_.template best<kWidth>(table, step.next, spare_row(0)));
      }
      return;
    }
    for (std::size_t v = 0; v < host_.vectors(); ++v) {
      const auto [handle, ended] = state_in(it, v);
      out[v] = where(ended, Real(0.0), host_.template best<0>(table, handle, spare_row(0)));
    }
  }

  QTAB_INLINE void carry_out(const Instruction& it) const {
    // Macros, since a lambda would not take on the instruction set of the lanes.
#define QTAB_CASE(kOp, work) \
  case Op::kOp:              \
    return work<Op::kOp>(it)  // NOLINT(bugprone-macro-parentheses)
#define QTAB_EACH_VECTOR(kOp, work)                           \
  case Op::kOp:                                               \
    for (std::size_t v = 0; v < host_.vectors(); ++v) (work); \
    return
    switch (it.op) {
      QTAB_CASE(kAdd, compute);
      QTAB_CASE(kSubtract, compute);
      QTAB_CASE(kMultiply, compute);
      QTAB_CASE(kDivide, compute);
      QTAB_CASE(kMinimum, compute);
      QTAB_CASE(kMaximum, compute);
      QTAB_CASE(kLess, compute);
      QTAB_CASE(kLessOrEqual, compute);
      QTAB_CASE(kEqual, compute);
      QTAB_CASE(kUnequal, compute);
      QTAB_CASE(kNegate, compute);
      QTAB_CASE(kAbs, compute);
      QTAB_CASE(kSqrt, compute);
      QTAB_CASE(kExp, compute);
      QTAB_CASE(kLog, compute);
      QTAB_CASE(kFloor, compute);
      QTAB_CASE(kWhere, compute);
      QTAB_CASE(kMax, reduce);
      QTAB_CASE(kMin, reduce);
      QTAB_CASE(kSum, reduce);
      QTAB_CASE(kMean, reduce);
      QTAB_CASE(kArgmax, reduce);
      QTAB_CASE(kArgmin, reduce);
      QTAB_EACH_VECTOR(kUniform, number(it.out, v) = uniform(host_.draw(v)));
      QTAB_EACH_VECTOR(kNextPolicy, next_policy(it, v));
      QTAB_EACH_VECTOR(kPick, pick(it, v));
      QTAB_EACH_VECTOR(kRead, read(it, v));
      QTAB_EACH_VECTOR(kReadRow, read_row(it.table, state_in(it, v), row(it.out, v)));
      QTAB_EACH_VECTOR(kWriteRow, write_row(it, v));
      case Op::kBest:
        if (host_.width() == 4) return best<4>(it);
        return host_.width() == 6 ? best<6>(it) : best<0>(it);
      case Op::kWrite:
        if (wrote_own_pair(it)) return;
        for (std::size_t v = 0; v < host_.vectors(); ++v) write(it, v);
        return;
      default:
        __builtin_unreachable();  // The others are slots, and never instructions.
    }
#undef QTAB_CASE
#undef QTAB_EACH_VECTOR
  }

  const CompiledRule& rule_;
  const Host host_;
  Real* numbers_;
  Real* rows_;
};

}  // namespace qtab
