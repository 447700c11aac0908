#pragma once

#include "qtab/learn/detail/scalar.h"

namespace qtab {

/// What a step says a pair is worth. Nothing follows a terminated step.
template <class Real, class Mask>
QTAB_INLINE Real td_target(Real reward, Real gamma, Real future, Mask terminated) {
  return reward + gamma * where(terminated, Real(0.0), future);
}

/// Every update: `error` is the target less the value that it is measured against.
template <class Real>
QTAB_INLINE Real corrected(Real value, Real alpha, Real error) {
  return value + alpha * error;
}

}  // namespace qtab
