#include "sweep/machine.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace qtab {
namespace {

/// Infinite where the file is absent, or has "max" or -1 at that place.
double limit_in(const std::filesystem::path& file, int place = 0) {
  std::ifstream numbers(file);
  double number = 0;
  for (int i = 0; i <= place; ++i) numbers >> number;
  return numbers && number > 0 ? number : INFINITY;
}

void tighten(GroupLimits& limits, const std::filesystem::path& group) {
  for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    limits.memory_bytes = std::min(limits.memory_bytes, limit_in(group / file));
  }
  const auto share = [&](double quota, double period) {
    if (std::isfinite(period)) limits.cores = std::min(limits.cores, quota / period);
  };
  share(limit_in(group / "cpu.max"), limit_in(group / "cpu.max", 1));
  share(limit_in(group / "cpu.cfs_quota_us"), limit_in(group / "cpu.cfs_period_us"));
}

const GroupLimits& own_limits() {
  static const GroupLimits limits = read_group_limits();
  return limits;
}

std::size_t assigned_cores() {
#ifdef __linux__
  // A batch scheduler or `taskset` may have given us only some of the machine's cores.
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

}  // namespace

GroupLimits read_group_limits(const std::filesystem::path& root) {
  GroupLimits limits;
  std::ifstream list(root / "proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, with no controllers in v2.
  for (std::string number, controllers, path; std::getline(list, number, ':') &&
                                              std::getline(list, controllers, ':') &&
                                              std::getline(list, path);) {
    // From the top, since a container may have its own group mounted there, and no path to it.
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    tighten(limits, group);
    for (const auto& part : std::filesystem::path(path).relative_path()) {
      tighten(limits, group /= part);
    }
  }
  return limits;
}

std::size_t usable_cores() {
  return std::min<double>(assigned_cores(), std::ceil(own_limits().cores));
}

std::size_t usable_memory() {
  const double physical = 1.0 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(physical, own_limits().memory_bytes);
}

void after_every_fork(void (*reset)()) { pthread_atfork(nullptr, nullptr, reset); }

}  // namespace qtab
