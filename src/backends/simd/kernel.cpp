#include "backends/simd/kernel.h"

#include <vector>

namespace qtab {

std::span<const Kernel> usable_kernels() {
  static const std::vector<Kernel> kernels = [] {
    std::vector<Kernel> usable;
#if defined(__x86_64__)
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                      __builtin_cpu_supports("fma");
    if (avx2 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw")) {
      usable.push_back(kAvx512Kernel);
    }
    if (avx2) usable.push_back(kAvx2Kernel);
#endif
    usable.push_back(kPortableKernel);
    return usable;
  }();
  return kernels;
}

}  // namespace qtab
