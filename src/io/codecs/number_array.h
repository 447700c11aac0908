#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace qtab {

/// In row-major order.
struct NumberArray {
  std::vector<std::size_t> shape;
  std::vector<double> numbers;
};

/// The array in a `.npy` file, or the table in a safetensors file: its only one, or that of this
/// name. Nothing if the bytes are text. Throws `InputError`, also for a pickle or an archive.
std::optional<NumberArray> parse_binary_array(std::string_view bytes, const char* name);

/// Throws `InputError` that names the kind of file, if it is a pickle or an archive.
void refuse_foreign_bytes(std::string_view bytes);

}  // namespace qtab
