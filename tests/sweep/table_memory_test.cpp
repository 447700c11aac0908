#include "sweep/table_memory.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <future>
#include <map>

#include "qtab/io/worlds/open_world.h"
#include "qtab/sweep/sweep.h"
#include "sweep/machine.h"

namespace qtab {
namespace {

bool do_not_wait() { return false; }

bool another_thread_gets(std::size_t bytes) {
  return std::async(std::launch::async,
                    [&] { return TableMemory().take_for_one_run(bytes, do_not_wait); })
      .get();
}

SweepPlan small_plan() { return {.cells = {{.steps = 50}}, .runs = 4}; }

TEST(TableMemory, IsOneBudgetForAllThreads) {
  const std::size_t tenth = table_memory_limit() / 10;
  {
    TableMemory memory;
    ASSERT_TRUE(memory.take_for_one_run(tenth, do_not_wait));
    EXPECT_EQ(memory.take_more(tenth, 100, /*threads=*/2), 4U);
    memory.give_back_more();
    EXPECT_EQ(memory.take_more(tenth, 100, /*threads=*/1), 8U);
    EXPECT_TRUE(another_thread_gets(tenth));
    EXPECT_FALSE(another_thread_gets(2 * tenth));
  }
  EXPECT_TRUE(another_thread_gets(20 * tenth)) << "a run of any size may go alone";
}

TEST(TableMemory, ASweepWaitsForItAndCanBeStoppedMeanwhile) {
  const World world = open_world("Grid3x3");
  std::future<Sweep> waiting;
  std::promise<double> first_share;
  std::once_flag once;
  StopFlag stop = false;
  {
    TableMemory all;
    ASSERT_TRUE(all.take_for_one_run(table_memory_limit(), do_not_wait));
    const auto begin = [&](const SweepOptions& options) {
      return std::async(std::launch::async,
                        [&world, options] { return sweep(world, small_plan(), options); });
    };
    EXPECT_TRUE(begin({.stop = &stop, .on_tick = [&](double) { stop = true; }}).get().interrupted);
    waiting = begin({.on_tick = [&](double share) {
      std::call_once(once, [&] { first_share.set_value(share); });
    }});
    EXPECT_EQ(first_share.get_future().get(), 0);
  }
  EXPECT_FALSE(waiting.get().interrupted);
}

TEST(TableMemory, ASweepDoesNotWaitForItsOwnCaller) {
  TableMemory all;
  ASSERT_TRUE(all.take_for_one_run(table_memory_limit(), do_not_wait));
  EXPECT_FALSE(sweep(open_world("Grid3x3"), small_plan(), {.threads = 3}).interrupted);
}

GroupLimits limits_with(const std::string& groups,
                        const std::map<std::string, std::string>& files) {
  const auto root =
      std::filesystem::path(testing::TempDir()) / ("qtab-groups-" + std::to_string(getpid()));
  const auto put = [](const std::filesystem::path& file, const std::string& text) {
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text << '\n';
  };
  put(root / "proc/self/cgroup", groups);
  for (const auto& [name, text] : files) put(root / "sys/fs/cgroup" / name, text);
  const GroupLimits limits = read_group_limits(root);
  std::filesystem::remove_all(root);
  return limits;
}

TEST(GroupLimits, AreTheTightestOfAGroupAndItsAncestors) {
  const GroupLimits limits = limits_with("0::/job/step", {{"job/memory.max", "4096"},
                                                          {"job/cpu.max", "max 100000"},
                                                          {"job/step/memory.max", "max"},
                                                          {"job/step/cpu.max", "150000 100000"},
                                                          {"other/memory.max", "1"}});
  EXPECT_EQ(limits.memory_bytes, 4096);
  EXPECT_EQ(limits.cores, 1.5);
}

TEST(GroupLimits, AreFoundInAVersion1Container) {
  const GroupLimits limits = limits_with("4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n0::/",
                                         {{"memory/memory.limit_in_bytes", "8192"},
                                          {"cpu,cpuacct/cpu.cfs_quota_us", "50000"},
                                          {"cpu,cpuacct/cpu.cfs_period_us", "25000"}});
  EXPECT_EQ(limits.memory_bytes, 8192);
  EXPECT_EQ(limits.cores, 2);
}

TEST(GroupLimits, AreAbsentWhereNoneIsSet) {
  const GroupLimits limits =
      limits_with("1:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}});
  EXPECT_TRUE(std::isinf(limits.memory_bytes) && std::isinf(limits.cores));
}

}  // namespace
}  // namespace qtab
