#if defined(__x86_64__)
#define HWY_BASELINE_TARGETS (HWY_AVX3 | HWY_EMU128)
#include "backends/simd/target.h"

const qtab::Kernel qtab::kAvx512Kernel{"avx512", HWY_NAMESPACE::kLanes, true,
                                       HWY_NAMESPACE::advance};
#endif
