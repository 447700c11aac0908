#include "backends/rule_machine.h"
#include "qtab/backends/detail/learner.h"
#include "qtab/exact/effort.h"

namespace qtab {
namespace {

/// One run, whose handle for a state is its number.
struct SingleHost {
  static constexpr std::size_t kMostVectors = 1;

  RunState& run;
  const RuleCall& call;
  const TakenStep<Scalar>& taken;

  static constexpr std::size_t vectors() { return 1; }
  std::size_t states() const { return run.table.states(); }
  std::size_t actions() const { return run.table.actions(); }
  std::size_t width() const { return actions(); }
  const TakenStep<Scalar>& step(std::size_t /*v*/) const { return taken; }
  static std::uint64_t handle_of(std::size_t /*v*/, std::uint64_t state) { return state; }
  static double state_of(std::size_t /*v*/, State handle) { return handle; }
  std::uint64_t draw(std::size_t /*v*/) const { return call.progress.agent_stream.next(); }

  Table& table(std::size_t number) const {
    return number == kQTable ? run.table : run.estimates[number - kFirstOwnTable];
  }

  QTAB_INLINE double read(std::size_t number, State state, std::uint64_t action) const {
    if (number == kVisitsTable) return run.visits[run.table.pair(state, Action(action))];
    return table(number).value(state, Action(action));
  }

  QTAB_INLINE void read_row(std::size_t number, State state, double* out) const {
    const auto& values = number == kVisitsTable ? run.visits : table(number).values();
    const double* row = &values[run.table.pair(state, 0)];
    // Keeps the compiler from calling memcpy, which costs more than so short a copy.
    for (std::size_t a = 0; a < actions(); ++a) out[a] = row[a] + 0.0;
  }

  template <std::size_t kWidth>
  double best(std::size_t number, State state, double* /*spare*/) const {
    return table(number).best(state).value;
  }

  void next_policy(std::size_t /*v*/, RowView<double> q, double* out) const {
    const double* visits = &run.visits[run.table.pair(taken.next, 0)];
    BehaviourPolicy<Scalar>(call.flags, call.hyper, call.progress.epsilon, visits)
        .probabilities(q, out);
  }

  QTAB_INLINE void write(const Instruction& it, State state, std::uint64_t action, double value,
                         bool dropped) const {
    if (dropped) return;
    if (call.observer != nullptr) [[unlikely]] {
      report(it, state, Action(action), value);
    }
    table(it.table).set(state, Action(action), value);
  }

  QTAB_INLINE void write_own_pairs(const Instruction& it, const double* values) const {
    write(it, taken.here, taken.action, values[0], false);
  }

  [[gnu::noinline]] void report(const Instruction& it, State state, Action action,
                                double value) const {
    const double before = read(it.table, state, action);
    Update update{Update::Kind::kWritten, state, action, kUnknown, kUnknown};
    update.estimate = it.table == kQTable ? -1 : static_cast<int>(it.table - kFirstOwnTable);
    update.before = before;
    update.error = kUnknown;
    update.after = value;
    update.working = {call.flags.rule, &it, run.rule_values.data()};
    name_parts(update);
    call.observer->on_update(update);
  }

  /// Finds the step size, the error and the target of `before + alpha * (target - before)`.
  static void name_parts(Update& update) {
    const auto& [rule, write, values] = update.working;
    const Instruction* sum = write->op == Op::kWrite ? rule->maker_of(write->in[2]) : nullptr;
    if (sum == nullptr || sum->op != Op::kAdd || values[sum->in[0].place] != update.before) return;
    const Instruction* product = rule->maker_of(sum->in[1]);
    if (product == nullptr || product->op != Op::kMultiply) return;
    const std::size_t error = product->in[1].place == slot_of(Op::kAlpha).place ? 0 : 1;
    update.alpha = values[product->in[1 - error].place];
    update.error = values[product->in[error].place];
    const Instruction* difference = rule->maker_of(product->in[error]);
    if (difference != nullptr && difference->op == Op::kSubtract &&
        difference->in[1].place == sum->in[0].place) {
      update.target = values[difference->in[0].place];
    }
  }

  [[noreturn]] void refuse(bool /*faulty*/, const Instruction& it, std::size_t /*v*/,
                           RuleFault::Kind kind, double state, double action, double value) const {
    const RunTotals& totals = call.progress.totals;
    refuse_step(*call.flags.rule, it,
                {kind, state, action, value, call.hyper.seed, totals.episodes + 1,
                 totals.steps - totals.finished_steps + 1});
  }
};

using SingleMachine = RuleMachine<Scalar, SingleHost>;

}  // namespace

void prepare_own_rule(RunState& run, const RuleCall& call) {
  const CompiledRule& rule = *call.flags.rule;
  run.rule_values.resize(rule.room(run.table.actions()));
  SingleMachine(rule, {run, call, {}}, run.rule_values.data()).set_constants(0, call.hyper);
}

void apply_own_rule(RunState& run, const RuleCall& call, const Step& step, double alpha,
                    std::uint64_t next_action) {
  const TakenStep<Scalar> taken{step.state,
                                step.next,
                                0,
                                static_cast<std::uint64_t>(step.action),
                                next_action,
                                step.next,
                                step.terminated,
                                step.truncated};
  const SingleMachine machine(*call.flags.rule, {run, call, taken}, run.rule_values.data());
  SingleMachine::set_step(run.rule_values.data(), 0, step.reward, alpha,
                          run.table.value(step.state, step.action));
  machine.run();
}

}  // namespace qtab
