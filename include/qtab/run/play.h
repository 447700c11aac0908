#pragma once

#include <functional>

#include "qtab/learn/events.h"

namespace qtab {

struct PlayOptions {
  std::uint64_t episodes = 1;
  std::uint64_t max_steps = 1;
  std::uint64_t seed = 0;
};

/// Samples episodes with no learning. An empty policy picks among allowed actions at random.
/// `on_step` gets each step with its episode and number, from 1, and returns whether to go on.
void play(const Model& model, std::span<const Action> policy, const PlayOptions& options,
          const std::function<bool(const Step&, std::uint64_t, std::uint64_t)>& on_step);

}  // namespace qtab
