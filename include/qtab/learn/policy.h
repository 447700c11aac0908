#pragma once

// Ways of choosing an action from a row of values, for one run or a vector of them. `scratch` and
// `chances` have room for a row.

#include <concepts>

#include "qtab/learn/detail/loop_settings.h"
#include "qtab/learn/detail/rows.h"

namespace qtab {

/// `sample` turns 64 random bits into an action, with the chances that `probabilities` gives.
template <class P>
concept Policy = requires(const P& policy, RowView<double> row, std::uint64_t bits, double* room) {
  { policy.sample(row, bits, room) } -> std::same_as<Pick<double>>;
  policy.probabilities(row, room);
};

/// With chance ε any allowed action, and otherwise the best.
template <class Real = double>
struct EpsilonGreedy {
  Real epsilon;
  bool random_ties = true;

  QTAB_INLINE auto explores(auto bits) const { return uniform(bits) < epsilon; }

  /// One draw says whether to explore, and picks among the allowed or the tied actions.
  template <class Word>
  QTAB_INLINE Pick<Real> sample(const auto& row, Word bits, Real* /*scratch*/ = nullptr) const {
    const auto exploring = explores(bits);
    const Real threshold = where(exploring, Real(kLowestAllowed), best_value(row));
    const Word skipped = below(bits, count_at_least(row, threshold));
    return nth_at_least(row, threshold,
                        random_ties ? skipped : where(exploring, skipped, Word(0U)));
  }

  QTAB_INLINE void probabilities(const auto& row, Real* chances) const {
    const Real best = best_value(row);
    Real allowed = 0.0;
    Real favoured = 0.0;
    for (std::size_t a = 0; a < row.size(); ++a) {
      const Real if_best = random_ties ? Real(1.0) : where(favoured == 0.0, Real(1.0), Real(0.0));
      chances[a] = where(row[a] >= best, if_best, Real(0.0));
      favoured = favoured + chances[a];
      allowed = where(row[a] >= kLowestAllowed, allowed + 1.0, allowed);
    }
    for (std::size_t a = 0; a < row.size(); ++a) {
      const Real chance = epsilon / allowed + (Real(1.0) - epsilon) * chances[a] / favoured;
      chances[a] = where(row[a] >= kLowestAllowed, chance, Real(0.0));
    }
  }

  QTAB_INLINE Real expectation(const auto& row) const {
    Real sum = 0.0;
    Real count = 0.0;
    for (std::size_t a = 0; a < row.size(); ++a) {
      const auto allowed = row[a] >= kLowestAllowed;
      sum = where(allowed, sum + row[a], sum);
      count = where(allowed, count + 1.0, count);
    }
    return (Real(1.0) - epsilon) * best_value(row) + epsilon * (sum / count);
  }
};

/// Each action in proportion to e^(q / temperature).
template <class Real = double>
struct Softmax {
  Real temperature;

  /// Returns their sum. They are relative to the best action's, so that none overflows.
  QTAB_INLINE Real fill_weights(const auto& row, Real* weights) const {
    const Real best = best_value(row);
    const Real sharpness = Real(1.0) / temperature;
    Real total = 0.0;
    for (std::size_t a = 0; a < row.size(); ++a) {
      weights[a] = exponential((row[a] - best) * sharpness);
      total = total + weights[a];
    }
    return total;
  }

  QTAB_INLINE Pick<Real> sample(const auto& row, auto bits, Real* scratch) const {
    const Real drawn = uniform(bits) * fill_weights(row, scratch);
    Pick<Real> pick{0U, row[0]};
    Real passed = 0.0;
    for (std::size_t a = 1; a < row.size(); ++a) {
      passed = passed + scratch[a - 1];
      const auto further = drawn >= passed;
      pick = {count_if(pick.action, further), where(further, row[a], pick.value)};
    }
    return pick;
  }

  QTAB_INLINE void probabilities(const auto& row, Real* chances) const {
    const Real total = fill_weights(row, chances);
    for (std::size_t a = 0; a < row.size(); ++a) chances[a] = chances[a] / total;
  }

  QTAB_INLINE Real expectation(const auto& row, Real* scratch) const {
    const Real total = fill_weights(row, scratch);
    Real sum = 0.0;
    for (std::size_t a = 0; a < row.size(); ++a) {
      sum = where(row[a] >= kLowestAllowed, sum + scratch[a] * row[a], sum);
    }
    return sum / total;
  }
};

/// UCB1: the best of q + c × sqrt(ln(visits to the state) / visits to the pair), untried first.
template <class Real = double>
struct Ucb {
  Real c;
  const Real* visits;  ///< The state's row of them. It may be `scratch` itself.
  bool random_ties = true;

  QTAB_INLINE RowView<Real> upper_bounds(const auto& row, Real* bounds) const {
    constexpr double kUntried = 1e300;
    Real total = 0.0;
    for (std::size_t a = 0; a < row.size(); ++a) total = total + visits[a];
    const Real log_total = logarithm(larger(total, Real(1.0)));
    for (std::size_t a = 0; a < row.size(); ++a) {
      const Real bonus = c * square_root(log_total / larger(visits[a], Real(1.0)));
      bounds[a] = row[a] + where(visits[a] == 0.0, Real(kUntried), bonus);
    }
    return {bounds, row.size()};
  }

  template <class Word>
  QTAB_INLINE Pick<Real> sample(const auto& row, Word bits, Real* scratch) const {
    const RowView<Real> bounds = upper_bounds(row, scratch);
    const Word action = EpsilonGreedy<Real>{0.0, random_ties}.sample(bounds, bits).action;
    return {action, value_of(row, action)};
  }

  QTAB_INLINE void probabilities(const auto& row, Real* chances) const {
    EpsilonGreedy<Real>{0.0, random_ties}.probabilities(upper_bounds(row, chances), chances);
  }

  /// The value of its choice, or of the first if several tie.
  QTAB_INLINE Real expectation(const auto& row, Real* scratch) const {
    return value_of(row, best_action(upper_bounds(row, scratch)));
  }
};

/// Whichever of the three a run explores by.
template <class L>
struct BehaviourPolicy {
  using Real = typename L::Real;
  Exploration exploration;
  EpsilonGreedy<Real> greedy;
  Softmax<Real> softmax;
  Ucb<Real> ucb;

  QTAB_INLINE BehaviourPolicy(const LoopFlags& flags, const Hyperparameters<L>& hyper,
                              const Real& epsilon, const Real* visits)
      : exploration(flags.exploration),
        greedy{epsilon, flags.random_ties},
        softmax{hyper.temperature},
        ucb{hyper.ucb_c, visits, flags.random_ties} {}

  QTAB_INLINE Pick<Real> sample(const auto& row, auto bits, Real* scratch) const {
    if (exploration == Exploration::kSoftmax) return softmax.sample(row, bits, scratch);
    if (exploration == Exploration::kUcb) return ucb.sample(row, bits, scratch);
    return greedy.sample(row, bits);
  }

  QTAB_INLINE void probabilities(const auto& row, Real* chances) const {
    if (exploration == Exploration::kSoftmax) return softmax.probabilities(row, chances);
    if (exploration == Exploration::kUcb) return ucb.probabilities(row, chances);
    greedy.probabilities(row, chances);
  }

  QTAB_INLINE Real expectation(const auto& row, Real* scratch) const {
    if (exploration == Exploration::kSoftmax) return softmax.expectation(row, scratch);
    if (exploration == Exploration::kUcb) return ucb.expectation(row, scratch);
    return greedy.expectation(row);
  }
};

}  // namespace qtab
