#include "qtab/backends/table.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>

namespace qtab {
namespace {

TEST(Table, TheLeaderAlwaysMatchesAScanOfTheRow) {
  EXPECT_TRUE(rc::check([] {
    const auto actions = *rc::gen::inRange<std::size_t>(1, 7);
    Table table(actions, std::vector(actions, 0.0));
    std::vector<double> values(actions);
    std::vector<std::uint8_t> mask(actions, 1);
    for (int change = 0; change < 60; ++change) {
      const auto action = *rc::gen::resize(100, rc::gen::inRange<Action>(0, Action(actions)));
      if (*rc::gen::resize(100, rc::gen::inRange(0, 6)) == 0) {
        mask[action] = action == 0 ? 1 : 1 - mask[action];
        table.restrict(0, mask);
      } else {
        values[action] = *rc::gen::resize(100, rc::gen::inRange(-2, 3));
        table.set(0, action, values[action]);
      }
      std::vector<double> row = values;
      for (std::size_t a = 0; a < actions; ++a) {
        RC_ASSERT(table.value(0, Action(a)) == values[a]);
        if (mask[a] == 0) row[a] = kForbidden;
      }
      const auto best = std::max_element(row.begin(), row.end());
      RC_ASSERT(table.values() == row);
      RC_ASSERT(table.best(0).value == *best);
      RC_ASSERT(table.best(0).action() == best - row.begin());
      RC_ASSERT(table.best(0).ties == std::count(row.begin(), row.end(), *best));
    }
  }));
}

TEST(Table, ThePolicyTakesTheFirstBestAllowedAction) {
  const std::vector<double> q = {1, 2, 2, kForbidden, -4, -3, kForbidden, kForbidden, kForbidden};
  EXPECT_EQ(greedy_policy(q, 3), (std::vector{1, 2, kNoAction}));
}

}  // namespace
}  // namespace qtab
