#pragma once

#include "qtab/learn/detail/progress.h"

namespace qtab {

/// A run in a lane. With vectors for fields, word k of lane i is at word k × lanes + i.
template <class L>
struct LaneRun {
  Progress<L> progress;
  Hyperparameters<L> hyper;
  PausePoint<L> pause;
  typename L::Word table;  ///< Where its table starts in `LaneBlock::tables`.
};

}  // namespace qtab
