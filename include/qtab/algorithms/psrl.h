#pragma once

#include "qtab/algorithms/detail/counted_model.h"

namespace qtab {

/// Posterior sampling: each episode, draws one world from those that fit what it has seen, and acts
/// as is best there (Strens, 2000; Osband, Russo and Van Roy, 2013).
struct Psrl : EpisodePlanning<Psrl> {
  static constexpr Traits kTraits{.name = "psrl", .plans = true, .parameters = {kRewardScale}};

  /// The prior is worth one try, which paid about 0 and led to any state.
  static void plan(auto& learner, const CountedModel::Outlook& outlook) {
    const Table& table = learner.table();
    auto& stream = learner.progress.agent_stream;
    const double scale = outlook.reward_scale;
    learner.memory.plan(table, outlook, [&](const auto& move, CountedModel::Guess& guess) {
      const double weight = move.tries + 1;
      const double error = square_root(scale * scale + move.reward_squares) / weight;
      guess.reward = move.mean_reward * move.tries / weight + error * normal(stream.next());
      guess.arrivals = move.arrivals;
      guess.arrivals.push_back(
          {State(below(stream.next(), std::uint64_t{table.states()})), false, 1});
      // Gamma variates over their sum are a draw from Dirichlet's distribution.
      double total = 0;
      for (auto& arrival : guess.arrivals) {
        total += arrival.weight = gamma_variate(arrival.weight, stream);
      }
      for (auto& arrival : guess.arrivals) arrival.weight /= total;
    });
  }
};

}  // namespace qtab
