#include "qtab/model/greedy.h"

namespace qtab {

void greedy_policy(const double* values, std::size_t actions, std::size_t stride,
                   std::span<Action> policy) {
  for (Action& chosen : policy) {
    double best = kForbidden;
    Action action = kNoAction;
    for (std::size_t a = 0; a < actions; ++a) {
      action = values[a] > best ? static_cast<Action>(a) : action;
      best = values[a] > best ? values[a] : best;
    }
    chosen = action;
    values += stride;
  }
}

std::vector<Action> greedy_policy(std::span<const double> values, std::size_t actions) {
  std::vector<Action> policy(values.size() / actions);
  greedy_policy(values.data(), actions, actions, policy);
  return policy;
}

}  // namespace qtab
