#pragma once

// Compiles the step loop for the instruction set in HWY_BASELINE_TARGETS, with no compiler flag.
// Templates take on the instruction set of the place where they are defined. So the rules are
// included inside Highway's bracket, and everything that other files might share before it.

#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#define HWY_BROKEN_EMU128 0

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstring>
#include <limits>
#include <numbers>
#include <queue>
#include <type_traits>
#include <variant>

#include "backends/simd/kernel.h"
#include "qtab/algorithms/detail/named_arrays.h"
#include "qtab/learn/detail/scalar.h"
#include "qtab/learn/events.h"
#include "rules/compiled_rule.h"

HWY_BEFORE_NAMESPACE();
#include "backends/simd/lanes.h"

#include "backends/simd/lane_loop.h"
HWY_AFTER_NAMESPACE();
