#pragma once

#include "qtab/algorithms/algorithm.h"

namespace qtab {

inline constexpr Parameter kLambda{"lambda", &Settings::lambda, 0, 1,
                                   "A trace fades by gamma times this each step"};
inline constexpr Parameter kTraceCutoff{"trace_cutoff", &Settings::trace_cutoff, 0, 1,
                                        "A trace this faint is dropped"};

struct EligibilityTrace {
  static constexpr const char* kName = "traces";
  State state;
  Action action;
  double eligibility;
  double alpha;  ///< The step size of the pair's last visit.

  static void fields(auto visit, auto& self) {
    visit("state", self.state);
    visit("action", self.action);
    visit("eligibility", self.eligibility);
    visit("alpha", self.alpha);
  }
};

/// Replacing traces (Singh and Sutton, 1996): the rule's error also corrects the pairs before the
/// step. Only traces above the cutoff are kept and visited, oldest first.
QTAB_INLINE void learn_with_traces(auto& learner, const auto& t) {
  std::vector<EligibilityTrace>& traces = learner.memory.records;
  const Update update = learner.update_for(t);
  const double error = update.target - learner.value(t.state, t.action);
  learner.apply(update, error);

  const double fading = learner.hyper.gamma * setting<kLambda>(t);
  const double cutoff = setting<kTraceCutoff>(t);
  // All fade alike, so those that fall below the cutoff are the oldest.
  auto oldest = traces.begin();
  while (oldest != traces.end() && oldest->eligibility * fading <= cutoff) ++oldest;
  if (oldest != traces.begin()) traces.erase(traces.begin(), oldest);
  const std::size_t own = learner.pair(t.state, t.action);
  const auto fade = [&](EligibilityTrace trace) {
    trace.eligibility *= fading;
    learner.apply({Update::Kind::kTrace, trace.state, trace.action, trace.alpha * trace.eligibility,
                   update.target},
                  error);
    return trace;
  };
  EligibilityTrace* trace = traces.data();
  EligibilityTrace* const end = trace + traces.size();
  for (; trace != end && learner.pair(trace->state, trace->action) != own; ++trace) {
    trace->eligibility = fade(*trace).eligibility;
  }
  // The pair's old trace is replaced: the later ones close the gap.
  if (trace == end) {
    trace = &traces.emplace_back();
  } else {
    for (; trace + 1 != end; ++trace) *trace = fade(trace[1]);
  }
  *trace = {t.state, t.action, 1, update.alpha};
  if (t.terminated || t.truncated) traces.clear();
}

}  // namespace qtab
