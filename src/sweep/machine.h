#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>

namespace qtab {

/// What a container, a batch job or a service allows this process.
struct GroupLimits {
  double memory_bytes = std::numeric_limits<double>::infinity();
  double cores = std::numeric_limits<double>::infinity();
};

/// The tightest limits of the process's control groups, v1 or v2, and of their ancestors.
GroupLimits read_group_limits(const std::filesystem::path& root = "/");

/// The machine's, or less if that is all that this process may use.
std::size_t usable_cores();
std::size_t usable_memory();

/// Has `reset` called in each process that is forked from this one.
void after_every_fork(void (*reset)());

}  // namespace qtab
