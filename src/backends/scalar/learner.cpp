#include "qtab/backends/detail/learner.h"

namespace qtab {
namespace {

double* scratch_row(std::size_t actions) {
  thread_local std::vector<double> scratch;
  if (scratch.size() < actions) scratch.resize(actions);
  return scratch.data();
}

}  // namespace

Choice choose_by_scanning(const RunState& run, const LoopFlags& flags,
                          const Hyperparameters<Scalar>& hyper, State state, double epsilon,
                          std::uint64_t bits) {
  const BehaviourPolicy<Scalar> policy(flags, hyper, epsilon,
                                       &run.visits[run.table.pair(state, 0)]);
  const bool greedy = flags.exploration == Exploration::kEpsilonGreedy;
  const TableRow<> row{run.table, state};
  const Pick<double> pick = policy.sample(row, bits, greedy ? nullptr : scratch_row(row.size()));
  const Table::BestActions& best = run.table.best(state);
  const bool explored = greedy ? policy.greedy.explores(bits) : pick.value < best.value;
  const Reason if_best = best.ties == 1 ? Reason::kBest : Reason::kTie;
  return {static_cast<Action>(pick.action), explored ? Reason::kExplored : if_best};
}

double expectation_by_scanning(const RunState& run, const LoopFlags& flags,
                               const Hyperparameters<Scalar>& hyper, State state, double epsilon) {
  const BehaviourPolicy<Scalar> policy(flags, hyper, epsilon,
                                       &run.visits[run.table.pair(state, 0)]);
  return policy.expectation(TableRow<>{run.table, state}, scratch_row(run.table.actions()));
}

}  // namespace qtab
