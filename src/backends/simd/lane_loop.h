#pragma once

// The step loop of many runs at once. Only `target.h` includes this.
//
// A step is a chain of dependent loads, so it is cut into short passes over several vectors,
// which lets the processor overlap them. Each lane's row is loaded once a step and then patched.

#include "backends/sampling.h"
#include "backends/simd/lane_rule.h"
#include "qtab/algorithms/registry.h"

namespace qtab::HWY_NAMESPACE {

template <class R, std::size_t kWidth>
struct Loop {
  static constexpr const Traits& kTraits = PartsOf<R>::kTraits;
  static constexpr std::size_t kEstimates = kTraits.estimates;
  static constexpr bool kIsOwnRule = std::is_same_v<R, OwnRule>;
  /// Numbers are loaded two at a time.
  static constexpr std::size_t kLoadedEstimates = kEstimates < 2 ? 2 : kEstimates + kEstimates % 2;
  using EstimateRows = Row<kWidth * kEstimates>;

  /// A vector's step that is under way. Each pass fills in what the later ones need.
  struct Flight {
    Row<kWidth> row;  ///< Of the state that the runs act in.
    Word row_index;   ///< Every index counts numbers from the start of its array.
    Word pair_index;
    Word move_index;  ///< Of the first word of the outcome in the sampler.
    Word remainder;   ///< See `Draw`.
    Word outcome;     ///< That word: the successor and its flags.
    Word start;       ///< Where the next episode starts, if this step ends one.
    Real reward;
    Real before;  ///< The pair's value.
    Real after;
    Real alpha;
    Real visits;
    Word estimate_index;  ///< Of the pair's first estimate, and then of the one that is updated.
    /// The pair's. The first becomes the updated one's new value.
    Real estimates[kLoadedEstimates];
  };

  const LaneBlock& shared;  ///< For calls out of line, so that `block` can stay in registers.
  const LaneBlock block;

  /// A step as a rule reads it: see `RuleInput`.
  struct Input : Given<PartsOf<R>, Lanes> {
    const Row<kWidth>& next_q;
    const EstimateRows& estimates;
    const Loop& loop;
    const Runs& runs;
    const Word& row_index;

    QTAB_INLINE EstimateRow<EstimateRows, kEstimates> next_estimate(Word which) const {
      return {estimates, which};
    }
    QTAB_INLINE Real expected_next_q() const {
      if (loop.block.flags.exploration == Exploration::kEpsilonGreedy) [[likely]] {
        return EpsilonGreedy<Real>{runs.progress.epsilon}.expectation(next_q);
      }
      Real mean;
      expect_out_of_line(loop.shared, runs, {next_q.values, next_q.size()}, row_index, mean);
      return mean;
    }
  };

  QTAB_INLINE Word row_index(const Runs& runs, Word state) const {
    return runs.table + multiply_low(state, block.stride);
  }

  QTAB_INLINE void load_current_row(const Runs& runs, Flight& flight) const {
    flight.row_index = row_index(runs, runs.progress.state);
    load_row(block.tables, flight.row_index, flight.row.size(), flight.row.values);
  }

  QTAB_INLINE Pick<Real> pick(Runs& runs, const Row<kWidth>& row, const Word& row_index) const {
    const Word bits = runs.progress.agent_stream.next();
    if (block.flags.exploration == Exploration::kEpsilonGreedy) [[likely]] {
      return EpsilonGreedy<Real>{runs.progress.epsilon, block.flags.random_ties}.sample(row, bits);
    }
    const Word passed_bits = bits;
    Pick<Real> picked;
    sample_out_of_line(shared, runs, {row.values, row.size()}, row_index, passed_bits, picked);
    return picked;
  }

  /// Picks the action, and draws its outcome.
  QTAB_INLINE void choose(Runs& runs, Flight& flight) const {
    Progress<Lanes>& progress = runs.progress;
    Pick<Real> choice = pick(runs, flight.row, flight.row_index);
    if (picks_next_action<R>(block.flags)) {
      choice.action =
          where(progress.next_choice == 0U, choice.action, packed_action(progress.next_choice));
      choice.value = value_of(flight.row, choice.action);
    }
    flight.before = choice.value;
    flight.pair_index = flight.row_index + choice.action;
    if constexpr (kEstimates > 0) {
      flight.estimate_index =
          flight.row_index + multiply_low(choice.action, kEstimates) + block.estimates_offset;
    }
    count_watched(block.flags, progress.totals, progress.state, choice.action);
    Word bits = 0U;
    if (block.world.random) {
      bits = progress.world_stream.next();
      if (block.world.start_count > 1) flight.start = draw_start(block.world, bits);
    }
    const Word pair = multiply_low(progress.state, block.world.actions) + choice.action;
    count_regret(block.flags, progress.totals, pair);
    const Draw<Word> draw = begin_move(block.world, pair, bits);
    flight.move_index = shift_left<1>(draw.move);
    if (block.world.shared == 0) flight.remainder = draw.remainder;
  }

  QTAB_INLINE const double* moves() const {
    return reinterpret_cast<const double*>(block.world.moves);
  }

  QTAB_INLINE void resolve_alias(Flight& flight) const {
    const Draw<Word> draw{shift_right<1>(flight.move_index), flight.remainder};
    flight.move_index =
        shift_left<1>(own_or_alias(draw, fetch(block.world.moves, flight.move_index)));
  }

  QTAB_INLINE void move(Runs& runs, Flight& flight) const {
    Real move[2];
    load_row(moves(), flight.move_index, 2, move);
    const Word outcome = to_bits(move[0]);
    flight.outcome = outcome;
    flight.reward = with_noise(block.world, move[1], shift_right<1>(flight.move_index),
                               runs.progress.world_stream);
    // The row after a terminated step is never read, so the next episode's is loaded in its place.
    const Word state =
        where(has_bit(outcome, Sampler::kTerminated), flight.start, outcome & Sampler::kStateBits);
    runs.progress.state = state;
    flight.row_index = row_index(runs, state);
    if constexpr (kEstimates > 0) {
      load_row(block.tables, flight.estimate_index, kLoadedEstimates, flight.estimates);
    }
    if (block.visits_offset != 0) {
      const Real visits = fetch(block.tables + block.visits_offset, flight.pair_index);
      flight.alpha = step_size(block.flags, runs.hyper, runs.progress, visits);
      flight.visits = visits + 1.0;
    }
  }

  QTAB_INLINE Real updated(const Runs& runs, const Flight& flight, Real before, Real future) const {
    const Real target = td_target(flight.reward, runs.hyper.gamma, future,
                                  has_bit(flight.outcome, Sampler::kTerminated));
    return corrected(before, alpha_of(runs, flight), target - before);
  }

  QTAB_INLINE Real alpha_of(const Runs& runs, const Flight& flight) const {
    return block.visits_offset != 0 ? flight.alpha : runs.progress.alpha;
  }

  QTAB_INLINE Mask ends(const Runs& runs, const Flight& flight) const {
    return has_bit(flight.outcome, Sampler::kTerminated) ||
           at_step_limit(runs.hyper, runs.progress.totals);
  }

  QTAB_INLINE Word pick_next(Runs& runs, const Flight& flight, const Row<kWidth>& row) const {
    const Word picked = pick(runs, row, flight.row_index).action;
    runs.progress.next_choice = where(ends(runs, flight), Word(0U), pack_choice(picked, Word(0U)));
    return picked;
  }

  /// `move`, with what a user's rule needs of the step.
  QTAB_INLINE void move(Runs& runs, Flight& flight, TakenStep<Lanes>& step) const {
    step.here = flight.row_index;
    step.pair = flight.pair_index;
    step.action = flight.pair_index - flight.row_index;
    move(runs, flight);
    step.next = flight.row_index;
    step.next_state = flight.outcome & Sampler::kStateBits;
    step.terminated = has_bit(flight.outcome, Sampler::kTerminated);
    step.truncated = at_step_limit(runs.hyper, runs.progress.totals);
  }

  /// A user's rule may write anywhere, so it does so at once, and the rows are loaded afterwards.
  QTAB_INLINE void apply_own_rule(Runs* runs, Flight* flights, TakenStep<Lanes>* taken) const {
    for (std::size_t v = 0; block.flags.picks_next_action && v < block.vectors; ++v) {
      Flight& flight = flights[v];
      load_row(block.tables, flight.row_index, flight.row.size(), flight.row.values);
      taken[v].next_action =
          where(taken[v].terminated, Word(0U), pick_next(runs[v], flight, flight.row));
    }
    run_own_rule(shared, taken);
  }

  QTAB_INLINE void learn(Runs& runs, Flight& flight, std::size_t v) const {
    Row<kWidth> row;
    row.place(block, v);
    EstimateRows estimates;
    if constexpr (kEstimates == 0) {
      load_row(block.tables, flight.row_index, row.size(), row.values);
    } else {
      // The row follows from the estimates, which spares loading it.
      estimates.place(block, block.vectors + 1, kEstimates);
      load_row(block.tables + block.estimates_offset, flight.row_index, estimates.size(),
               estimates.values);
      for (std::size_t a = 0; a < row.size(); ++a) {
        row.values[a] = R::combined(estimates.values + a * kEstimates);
      }
    }
    Input t{{runs.hyper.parameters}, row, estimates, *this, runs, flight.row_index};
    if constexpr (kTraits.uses_next_action) t.picked = pick_next(runs, flight, row);
    if constexpr (kTraits.uses_coin) t.bits = runs.progress.agent_stream.next();
    Real after;
    if constexpr (kEstimates == 0) {
      after = updated(runs, flight, flight.before, R::future(t));
    } else {
      const Word own = R::estimate_to_update(t);
      const Real before = value_of(RowView<Real>{flight.estimates, kEstimates}, own);
      const Real changed = updated(runs, flight, before, R::future(t));
      Real values[kEstimates];
      for (std::size_t i = 0; i < kEstimates; ++i) {
        values[i] = where(own == i, changed, flight.estimates[i]);
      }
      after = R::combined(values);
      flight.estimates[0] = changed;
      flight.estimate_index = flight.estimate_index + own;
    }
    flight.after = after;
    const Word place = flight.pair_index - flight.row_index;
    for (std::size_t a = 0; a < row.size(); ++a) {
      flight.row.values[a] = where(place == a, after, row[a]);
    }
  }

  QTAB_INLINE void write(const Flight& flight) const {
    if constexpr (!kIsOwnRule) store(block.tables, flight.pair_index, flight.after);
    if constexpr (kEstimates > 0) store(block.tables, flight.estimate_index, flight.estimates[0]);
    if (block.visits_offset != 0) {
      store(block.tables + block.visits_offset, flight.pair_index, flight.visits);
    }
  }

  /// Returns the lanes that have reached their pause.
  QTAB_INLINE Mask finish(Runs& runs, Flight& flight) const {
    const Mask truncated = at_step_limit(runs.hyper, runs.progress.totals);
    count_step(block.flags, runs.hyper, runs.progress, flight.reward, ends(runs, flight),
               has_bit(flight.outcome, Sampler::kGoal));
    if (any(truncated)) [[unlikely]] {
      write(flight);
      runs.progress.state = where(truncated, flight.start, runs.progress.state);
      load_current_row(runs, flight);
    }
    return runs.pause.reached_by(runs.progress.totals);
  }

  [[gnu::noinline]] static std::uint64_t advance(const LaneBlock& block, std::size_t rounds) {
    const Loop loop{block, block};
    Runs* const runs = static_cast<Runs*>(block.runs);
    const std::size_t vectors = block.vectors;
    Flight flights[kMaxVectors];
    TakenStep<Lanes> taken[kMaxVectors];
    [[maybe_unused]] Real* const values = static_cast<Real*>(block.rule_values);
    for (std::size_t v = 0; v < vectors; ++v) {
      if constexpr (kIsOwnRule) {
        machine_of(block, taken).set_constants(v, runs[v].hyper);
        taken[v].next_action = 0U;
      }
      flights[v].row.place(block, v);
      flights[v].start = draw_start(block.world, Word(0U));
      loop.load_current_row(runs[v], flights[v]);
    }
    for (std::size_t v = 0; v < vectors; ++v) loop.choose(runs[v], flights[v]);
    for (Mask paused(false);;) {
      for (std::size_t v = 0; loop.block.prefetch_moves && v < vectors; ++v) {
        prefetch(loop.moves(), flights[v].move_index, 1);
      }
      for (std::size_t v = 0; loop.block.world.shared == 0 && v < vectors; ++v)
        loop.resolve_alias(flights[v]);
      for (std::size_t v = 0; v < vectors; ++v) {
        Flight& flight = flights[v];
        if constexpr (kIsOwnRule) {
          loop.move(runs[v], flight, taken[v]);
          LaneMachine::set_step(values, v, flight.reward, loop.alpha_of(runs[v], flight),
                                flight.before);
        } else {
          loop.move(runs[v], flight);
        }
      }
      for (std::size_t v = 0; loop.block.prefetch_rows && v < vectors; ++v) {
        prefetch(loop.block.tables, flights[v].row_index,
                 kWidth == 0 ? loop.block.width : loop.block.stride);
      }
      if constexpr (kIsOwnRule) {
        loop.apply_own_rule(runs, flights, taken);
      } else {
        for (std::size_t v = 0; v < vectors; ++v) loop.learn(runs[v], flights[v], v);
      }
      for (std::size_t v = 0; v < vectors; ++v) paused = paused || loop.finish(runs[v], flights[v]);
      if (--rounds == 0 || any(paused)) break;
      for (std::size_t v = 0; kIsOwnRule && v < vectors; ++v) {
        Flight& flight = flights[v];
        load_row(loop.block.tables, flight.row_index, flight.row.size(), flight.row.values);
      }
      // Writing keeps the scalar units busy and choosing the vector units, so they share a pass.
      for (std::size_t v = 0; v < vectors; ++v) {
        loop.write(flights[v]);
        loop.choose(runs[v], flights[v]);
      }
    }
    std::uint64_t at_pause = 0;
    for (std::size_t v = 0; v < vectors; ++v) {
      loop.write(flights[v]);
      at_pause |= bits_of(runs[v].pause.reached_by(runs[v].progress.totals)) << v * kLanes;
    }
    return at_pause;
  }
};

struct AdvanceBy {
  const LaneBlock& block;
  std::size_t rounds;

  template <class A>
  std::uint64_t operator()(A /*algorithm*/) const {
    if constexpr (HasMemory<A>) {
      throw std::logic_error("an algorithm with a memory cannot run in lanes");
    } else {
      if (block.width == 4) return Loop<A, 4>::advance(block, rounds);
      if (block.width == 6) return Loop<A, 6>::advance(block, rounds);
      return Loop<A, 0>::advance(block, rounds);
    }
  }
};

inline std::uint64_t advance(const LaneBlock& block, std::size_t rounds) {
  return with_algorithm(block.flags.algorithm, AdvanceBy{block, rounds});
}

}  // namespace qtab::HWY_NAMESPACE
