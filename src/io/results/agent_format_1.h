#pragma once

#include "io/codecs/safetensors.h"
#include "qtab/algorithms/detail/named_arrays.h"

namespace qtab {

/// Format 1 held records as raw structs. This gives them the names that later formats use.
NamedArrays arrays_of_format_1(const TensorReader& file);

}  // namespace qtab
