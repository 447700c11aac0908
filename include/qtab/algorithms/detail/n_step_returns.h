#pragma once

#include "qtab/algorithms/algorithm.h"

namespace qtab {

/// A step whose update waits for the rewards that follow it.
struct PendingStep {
  static constexpr const char* kName = "pending";
  State state;
  Action action;
  double reward;

  static void fields(auto visit, auto& self) {
    visit("state", self.state);
    visit("action", self.action);
    visit("reward", self.reward);
  }
};

inline constexpr std::size_t kWholeEpisode = ~std::size_t{0};

QTAB_INLINE void learn_return(auto& learner, const PendingStep& past, double target) {
  const double alpha = learner.visit(past.state, past.action);
  learner.apply({Update::Kind::kReturn, past.state, past.action, alpha, target});
}

/// Updates each pair once `n` rewards have followed it, or its episode has ended.
QTAB_INLINE void learn_from_returns(auto& learner, const auto& t, std::size_t n) {
  // Finished steps are dropped many at a time, which is cheaper than shifting at every step.
  constexpr std::size_t kMostFinished = 128;
  std::vector<PendingStep>& steps = learner.memory.records;
  steps.push_back({t.state, t.action, t.reward});
  double target = learner.future(t);
  const double gamma = learner.hyper.gamma;
  const std::span pending = std::span(steps).last(n < steps.size() ? n : steps.size());
  if (t.terminated || t.truncated) {
    // Each reward makes way for the return from its step on.
    for (auto past = pending.rbegin(); past != pending.rend(); ++past) {
      past->reward = target = td_target(past->reward, gamma, target, false);
    }
    for (const PendingStep& past : pending) learn_return(learner, past, past.reward);
    steps.clear();
  } else if (n != kWholeEpisode && pending.size() == n) {
    for (auto past = pending.rbegin(); past != pending.rend(); ++past) {
      target = td_target(past->reward, gamma, target, false);
    }
    learn_return(learner, pending.front(), target);
    if (steps.size() >= n + kMostFinished) steps.erase(steps.begin(), steps.end() - n);
  }
}

}  // namespace qtab
