#pragma once

// One draw serves a whole step: its high half picks the outcome, and its low half the next start.

#include "backends/sampler.h"
#include "qtab/learn/detail/random.h"

namespace qtab {

/// A draw is made in two halves, so that lanes can fetch its memory in between.
template <class Word>
struct Draw {
  Word move;
  Word remainder;  ///< In an alias column, what is compared with the threshold.
};

/// Walker's alias method, first half: one of `count` columns from `first`.
template <class Word>
QTAB_INLINE Draw<Word> draw_column(Word first, Word count, Word bits) {
  const Word scaled = multiply_low(bits, count);
  return {shift_left<1>(first + shift_right<32>(scaled)), scaled & 0xffffffffU};
}

/// Its second half: the column's own move or its alias. `word` is the first of the own move.
template <class Word>
QTAB_INLINE Word own_or_alias(const Draw<Word>& draw, Word word) {
  return count_if(draw.move, shift_right<32>(word) < draw.remainder + 1U);
}

template <class Word>
QTAB_INLINE Draw<Word> begin_move(const Sampler::View& view, Word pair, Word bits) {
  if (view.shared == 1) return {pair, bits};
  const Word drawn = shift_right<32>(bits);
  if (view.shared == 0) {
    if (view.width > 0) return draw_column(multiply_low(pair, view.width), Word(view.width), drawn);
    const Word columns = fetch(view.columns, pair);
    return draw_column(shift_right<32>(columns), columns, drawn);
  }
  Word passed = count_if(Word(0U), Word(view.cumulative[0]) < drawn);
  passed = count_if(passed, Word(view.cumulative[1]) < drawn);
  for (std::size_t i = 2; i + 1 < view.shared; ++i) {
    passed = count_if(passed, Word(view.cumulative[i]) < drawn);
  }
  return {multiply_low(pair, Word(view.shared)) + passed, bits};
}

template <class Word>
QTAB_INLINE Word draw_start(const Sampler::View& view, Word bits) {
  if (view.start_count == 1) return view.starts[0] & Sampler::kStateBits;
  const Draw<Word> draw = draw_column(Word(0U), Word(view.start_count), bits);
  const Word move =
      view.even_starts ? draw.move : own_or_alias(draw, fetch(view.starts, draw.move));
  return fetch(view.starts, move) & Sampler::kStateBits;
}

template <class Real, class Word>
QTAB_INLINE Real with_noise(const Sampler::View& view, Real reward, Word move,
                            Stream<Word>& stream) {
  if (view.noise == nullptr) [[likely]] {
    return reward;
  }
  const Real deviation = from_bits(fetch(view.noise, move));
  const Word bits = stream.next();
  const auto noisy = Real(0.0) < deviation;
  return worth_doing(noisy) ? where(noisy, reward + deviation * normal(bits), reward) : reward;
}

}  // namespace qtab
