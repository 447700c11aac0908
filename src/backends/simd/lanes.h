#pragma once

// The operations of `qtab/learn/detail/scalar.h` on Highway's vectors. Only `target.h` includes
// this.

namespace qtab::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using RealTag = hn::ScalableTag<double>;
using WordTag = hn::RebindToUnsigned<RealTag>;
inline constexpr std::size_t kLanes = hn::MaxLanes(RealTag());

struct Mask {
  hn::Mask<RealTag> raw;

  Mask() = default;
  QTAB_INLINE Mask(hn::Mask<RealTag> mask) : raw(mask) {}
  QTAB_INLINE explicit Mask(bool all) : raw(hn::FirstN(RealTag(), all ? kLanes : 0)) {}
};

struct Real {
  hn::Vec<RealTag> raw;

  Real() = default;
  QTAB_INLINE Real(hn::Vec<RealTag> vector) : raw(vector) {}
  QTAB_INLINE Real(double value) : raw(hn::Set(RealTag(), value)) {}
};

struct Word {
  hn::Vec<WordTag> raw;

  Word() = default;
  QTAB_INLINE Word(hn::Vec<WordTag> vector) : raw(vector) {}
  QTAB_INLINE Word(std::uint64_t value) : raw(hn::Set(WordTag(), value)) {}
};

struct Lanes {
  using Real = HWY_NAMESPACE::Real;
  using Word = HWY_NAMESPACE::Word;
  using Mask = HWY_NAMESPACE::Mask;
};

QTAB_INLINE Mask operator&&(Mask a, Mask b) { return hn::And(a.raw, b.raw); }
QTAB_INLINE Mask operator||(Mask a, Mask b) { return hn::Or(a.raw, b.raw); }
QTAB_INLINE Mask operator!(Mask a) { return hn::Not(a.raw); }
QTAB_INLINE bool any(Mask mask) { return !hn::AllFalse(RealTag(), mask.raw); }
/// One bit a lane.
QTAB_INLINE std::uint64_t bits_of(Mask mask) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(RealTag(), mask.raw, bits);
  return bits[0];
}
QTAB_INLINE constexpr bool worth_doing(const Mask& /*mask*/) { return true; }

QTAB_INLINE Real operator+(Real a, Real b) { return hn::Add(a.raw, b.raw); }
QTAB_INLINE Real operator-(Real a, Real b) { return hn::Sub(a.raw, b.raw); }
QTAB_INLINE Real operator*(Real a, Real b) { return hn::Mul(a.raw, b.raw); }
QTAB_INLINE Real operator/(Real a, Real b) { return hn::Div(a.raw, b.raw); }
QTAB_INLINE Mask operator<(Real a, Real b) { return hn::Lt(a.raw, b.raw); }
QTAB_INLINE Mask operator>=(Real a, Real b) { return hn::Ge(a.raw, b.raw); }
QTAB_INLINE Mask operator>(Real a, Real b) { return b < a; }
QTAB_INLINE Mask operator<=(Real a, Real b) { return b >= a; }
QTAB_INLINE Real operator-(Real a) { return hn::Neg(a.raw); }
QTAB_INLINE void operator+=(Real& a, Real b) { a = a + b; }
QTAB_INLINE Real smaller(Real a, Real b) { return hn::Min(a.raw, b.raw); }
QTAB_INLINE Mask operator==(Real a, Real b) { return hn::Eq(a.raw, b.raw); }
QTAB_INLINE Real larger(Real a, Real b) { return hn::Max(a.raw, b.raw); }
QTAB_INLINE Real square_root(Real x) { return hn::Sqrt(x.raw); }
QTAB_INLINE Word to_bits(Real x) { return hn::BitCast(WordTag(), x.raw); }
QTAB_INLINE Real from_bits(Word bits) { return hn::BitCast(RealTag(), bits.raw); }

QTAB_INLINE Word operator+(Word a, Word b) { return hn::Add(a.raw, b.raw); }
QTAB_INLINE Word operator-(Word a, Word b) { return hn::Sub(a.raw, b.raw); }
QTAB_INLINE Word operator&(Word a, Word b) { return hn::And(a.raw, b.raw); }
QTAB_INLINE Word operator|(Word a, Word b) { return hn::Or(a.raw, b.raw); }
QTAB_INLINE Word operator^(Word a, Word b) { return hn::Xor(a.raw, b.raw); }
QTAB_INLINE Mask operator==(Word a, Word b) {
  return hn::RebindMask(RealTag(), hn::Eq(a.raw, b.raw));
}
/// For words below 2^63: a signed comparison is the only one that AVX2 has.
QTAB_INLINE Mask operator<(Word a, Word b) {
  const hn::RebindToSigned<RealTag> tag;
  return hn::RebindMask(RealTag(), hn::Lt(hn::BitCast(tag, a.raw), hn::BitCast(tag, b.raw)));
}
QTAB_INLINE Mask has_bit(Word word, Word bit) {
  return hn::RebindMask(RealTag(), hn::TestBit(word.raw, bit.raw));
}

template <int kBits>
QTAB_INLINE Word shift_left(Word word) {
  return hn::ShiftLeft<kBits>(word.raw);
}
template <int kBits>
QTAB_INLINE Word shift_right(Word word) {
  return hn::ShiftRight<kBits>(word.raw);
}
template <int kBits>
QTAB_INLINE Word rotate_left(Word word) {
  return hn::RotateRight<64 - kBits>(word.raw);
}
QTAB_INLINE Word multiply_low(Word a, Word b) {
  const hn::Repartition<std::uint32_t, WordTag> halves;
  return hn::MulEven(hn::BitCast(halves, a.raw), hn::BitCast(halves, b.raw));
}

QTAB_INLINE Real where(Mask mask, Real yes, Real no) {
  return hn::IfThenElse(mask.raw, yes.raw, no.raw);
}
QTAB_INLINE Word where(Mask mask, Word yes, Word no) {
  return hn::IfThenElse(hn::RebindMask(WordTag(), mask.raw), yes.raw, no.raw);
}
QTAB_INLINE Word count_if(Word count, Mask mask) {
  if constexpr (kLanes >= 8) return where(mask, count + 1U, count);
  // Narrower targets hold a mask as a vector of -1s.
  return count - hn::VecFromMask(WordTag(), hn::RebindMask(WordTag(), mask.raw));
}

/// A vector's lanes as scalars, read from memory, which is faster than extracting them. It is
/// fastest where an earlier pass has stored the vector.
QTAB_INLINE const std::uint64_t* lanes_of(const auto& vector) {
  const std::uint64_t* lanes = nullptr;
  // The compiler must store the vector, and cannot know that `lanes` points to it.
  asm("" : "=r"(lanes) : "0"(&vector), "m"(vector));
  return lanes;
}

/// `kRun` neighbouring numbers for each of the lanes 0, `kApart`, 2 × `kApart` and so on.
template <std::size_t kRun, std::size_t kApart, class Tag>
QTAB_INLINE hn::Vec<Tag> load_runs(Tag tag, const double* base, const std::uint64_t* indices) {
  constexpr std::size_t kCount = hn::MaxLanes(Tag());
  if constexpr (kCount == kRun) {
    return hn::LoadU(tag, base + indices[0]);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag,
                       load_runs<kRun, kApart>(half, base, indices + kCount / 2 / kRun * kApart),
                       load_runs<kRun, kApart>(half, base, indices));
  }
}

/// Two columns of each lane's row: plain loads and shuffles are twice as fast as gathers.
QTAB_INLINE void load_two(const double* base, const std::uint64_t* indices, Real* columns) {
  const auto even = load_runs<2, 2>(RealTag(), base, indices);
  const auto odd = load_runs<2, 2>(RealTag(), base, indices + 1);
  columns[0] = hn::InterleaveLower(RealTag(), even, odd);
  columns[1] = hn::InterleaveUpper(RealTag(), even, odd);
}

/// Four columns. Where a vector holds two such rows, this takes half the loads.
template <class Tag>
QTAB_INLINE void load_four(Tag tag, const double* base, const std::uint64_t* indices,
                           Real* columns) {
  if constexpr (hn::MaxLanes(Tag()) == 8) {
    hn::Vec<Tag> even[2];
    hn::Vec<Tag> odd[2];
    for (std::size_t half = 0; half < 2; ++half) {
      const auto low = load_runs<4, 1>(tag, base, indices + 4 * half);
      const auto high = load_runs<4, 1>(tag, base, indices + 4 * half + 2);
      even[half] = hn::ConcatEven(tag, high, low);
      odd[half] = hn::ConcatOdd(tag, high, low);
    }
    columns[0] = hn::ConcatEven(tag, even[1], even[0]);
    columns[1] = hn::ConcatEven(tag, odd[1], odd[0]);
    columns[2] = hn::ConcatOdd(tag, even[1], even[0]);
    columns[3] = hn::ConcatOdd(tag, odd[1], odd[0]);
  } else {
    load_two(base, indices, columns);
    load_two(base + 2, indices, columns + 2);
  }
}

/// `width` must be even.
QTAB_INLINE void load_row(const double* base, const Word& index, std::size_t width, Real* row) {
  const std::uint64_t* indices = lanes_of(index);
  std::size_t a = 0;
  for (; a + 4 <= width; a += 4) load_four(RealTag(), base + a, indices, row + a);
  if (a < width) load_two(base + a, indices, row + a);
}

/// Reads one number past each lane's own.
QTAB_INLINE Real fetch(const double* base, Word index) {
  Real two[2];
  load_row(base, index, 2, two);
  return two[0];
}
QTAB_INLINE Word fetch(const std::uint64_t* words, Word index) {
  return to_bits(fetch(reinterpret_cast<const double*>(words), index));
}

/// Asks for `count` numbers from each lane's index, ahead of their use.
QTAB_INLINE void prefetch(const double* base, const Word& index, std::size_t count) {
  const std::uint64_t* indices = lanes_of(index);
  for (std::size_t offset = 0; offset < count; offset += 8) {
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      __builtin_prefetch(base + offset + indices[lane]);
  }
}

QTAB_INLINE void store(double* base, const Word& index, const Real& value) {
  const std::uint64_t* indices = lanes_of(index);
  const std::uint64_t* values = lanes_of(value);
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < kLanes; ++lane) {
    std::memcpy(base + indices[lane], values + lane, sizeof(double));
  }
}

}  // namespace qtab::HWY_NAMESPACE
