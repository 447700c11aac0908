// What the compiler targets by default: NEON on Arm, and on x86 vectors emulated in plain C++.
#include "backends/simd/target.h"

const qtab::Kernel qtab::kPortableKernel{"portable", HWY_NAMESPACE::kLanes,
                                         HWY_TARGET != HWY_EMU128, HWY_NAMESPACE::advance};
