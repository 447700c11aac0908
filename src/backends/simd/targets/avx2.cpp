#if defined(__x86_64__)
#define HWY_BASELINE_TARGETS (HWY_AVX2 | HWY_EMU128)
#include "backends/simd/target.h"

const qtab::Kernel qtab::kAvx2Kernel{"avx2", HWY_NAMESPACE::kLanes, true, HWY_NAMESPACE::advance};
#endif
