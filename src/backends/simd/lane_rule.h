#pragma once

// Lanes as the host of a user's rule. Only `target.h` includes this.

#include "backends/rule_machine.h"
#include "backends/simd/lane_rows.h"

namespace qtab::HWY_NAMESPACE {

/// The handle of a state is the index of its row of values.
struct LaneHost {
  static constexpr std::size_t kMostVectors = std::min(kMaxVectors, kMaxLanes / kLanes);

  // Copies, so that they can stay in registers.
  const LaneBlock& block;
  const TakenStep<Lanes>* taken;
  Runs* runs = static_cast<Runs*>(block.runs);
  double* tables = block.tables;
  std::size_t vector_count = block.vectors;
  std::size_t row_width = block.width;
  std::size_t action_count = block.world.actions;

  QTAB_INLINE std::size_t vectors() const { return vector_count; }
  QTAB_INLINE std::size_t states() const { return block.states; }
  QTAB_INLINE std::size_t actions() const { return action_count; }
  QTAB_INLINE std::size_t width() const { return row_width; }
  QTAB_INLINE const TakenStep<Lanes>& step(std::size_t v) const { return taken[v]; }
  QTAB_INLINE Word draw(std::size_t v) const { return runs[v].progress.agent_stream.next(); }

  QTAB_INLINE Word handle_of(std::size_t v, Word state) const {
    return runs[v].table + multiply_low(state, block.stride);
  }
  QTAB_INLINE Real state_of(std::size_t v, Word handle) const {
    return rule_arithmetic::as_number(handle - runs[v].table) / static_cast<double>(block.stride);
  }

  QTAB_INLINE double* table(std::size_t number) const {
    if (number < kFirstOwnTable) return tables + number * block.visits_offset;
    return tables + block.estimates_offset + (number - kFirstOwnTable) * row_width;
  }
  QTAB_INLINE Real read(std::size_t number, Word handle, Word action) const {
    return fetch(table(number), handle + action);
  }
  QTAB_INLINE void read_row(std::size_t number, const Word& handle, Real* out) const {
    load_row(table(number), handle, row_width, out);
  }

  template <std::size_t kWidth>
  QTAB_INLINE Real best(std::size_t number, const Word& handle, Real* spare) const {
    Row<kWidth> row;
    if constexpr (kWidth == 0) row = {spare, row_width};
    load_row(table(number), handle, row.size(), row.values);
    return best_value(row);
  }

  QTAB_INLINE void next_policy(std::size_t v, RowView<Real> q, Real* out) const {
    const Runs& these = runs[v];
    BehaviourPolicy<Lanes>(block.flags, these.hyper, these.progress.epsilon,
                           spare_row(block, taken[v].next))
        .probabilities(q, out);
  }

  QTAB_INLINE void write_own_pairs(const Instruction& it, const Real* values) const {
    double* const base = table(it.table);
    for (std::size_t v = 0; v < vector_count; ++v) store(base, taken[v].pair, values[v]);
  }

  /// What is dropped goes to the padding after the first table.
  QTAB_INLINE void write(const Instruction& it, Word handle, Word action, Real value,
                         Mask dropped) const {
    double* base = table(it.table);
    const std::uint64_t padding = block.states * block.stride - (base - tables);
    store(base, where(dropped, Word(padding), handle + action), value);
  }

  QTAB_INLINE void refuse(Mask faulty, const Instruction& it, std::size_t v, RuleFault::Kind kind,
                          Real state, Real action, Real value) const {
    const Runs& these = runs[v];
    const Mask idle = these.pause.episodes == kNever && these.pause.steps == kNever;
    const std::uint64_t lanes = bits_of(faulty && !idle);
    if (lanes == 0) return;
    const int lane = std::countr_zero(lanes);
    const Totals<Lanes>& totals = these.progress.totals;
    refuse_step(*block.flags.rule, it,
                {kind, qtab::from_bits(lanes_of(state)[lane]),
                 qtab::from_bits(lanes_of(action)[lane]), qtab::from_bits(lanes_of(value)[lane]),
                 lanes_of(these.hyper.seed)[lane], lanes_of(totals.episodes)[lane] + 1,
                 lanes_of(totals.steps)[lane] - lanes_of(totals.finished_steps)[lane] + 1});
  }
};

using LaneMachine = RuleMachine<Lanes, LaneHost>;

QTAB_INLINE LaneMachine machine_of(const LaneBlock& block, const TakenStep<Lanes>* taken) {
  return {*block.flags.rule, {block, taken}, static_cast<Real*>(block.rule_values)};
}

[[gnu::noinline]] inline void run_own_rule(const LaneBlock& block, const TakenStep<Lanes>* taken) {
  machine_of(block, taken).run();
}

}  // namespace qtab::HWY_NAMESPACE
