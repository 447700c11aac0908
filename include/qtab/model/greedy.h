#pragma once

#include "qtab/model/model.h"

namespace qtab {

/// Each state's lowest-numbered best allowed action, or `kNoAction`. Rows are `stride` apart.
void greedy_policy(const double* values, std::size_t actions, std::size_t stride,
                   std::span<Action> policy);
std::vector<Action> greedy_policy(std::span<const double> values, std::size_t actions);

}  // namespace qtab
