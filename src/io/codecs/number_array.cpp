#include "io/codecs/number_array.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "io/codecs/literal.h"
#include "io/codecs/safetensors.h"
#include "worlds/text.h"

namespace qtab {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

double half_to_double(std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double size = exponent == 0   ? std::ldexp(fraction, -24)
                      : exponent < 31 ? std::ldexp(1024 + fraction, exponent - 25)
                      : fraction == 0 ? INFINITY
                                      : NAN;
  return (bits >> 15) != 0 ? -size : size;
}

/// `kind` is NumPy's letter: f, i, u or b.
NumberArray decoded(std::string_view bytes, std::vector<std::size_t> shape, char kind,
                    std::size_t width, bool big_endian) {
  const bool known = kind == 'f' ? width > 1 : kind == 'i' || kind == 'u' || kind == 'b';
  if (!known || !std::has_single_bit(width) || width > 8) {
    throw InputError("its items are not plain numbers; save them as float64");
  }
  double count = 1;
  for (const std::size_t length : shape) count *= static_cast<double>(length);
  if (count * static_cast<double>(width) != static_cast<double>(bytes.size())) {
    throw InputError(
        fmt::format("it has {} bytes of numbers, which do not fit the shape ({}); is it "
                    "cut short?",
                    bytes.size(), fmt::join(shape, ", ")));
  }
  NumberArray array{std::move(shape), std::vector<double>(bytes.size() / width)};
  const int spare = 64 - 8 * static_cast<int>(width);
  for (std::size_t i = 0; i < array.numbers.size(); ++i) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes.data() + i * width, width);
    if (big_endian) bits = __builtin_bswap64(bits) >> spare;
    array.numbers[i] = kind == 'i'   ? double(std::int64_t(bits << spare) >> spare)
                       : kind != 'f' ? double(bits)
                       : width == 8  ? std::bit_cast<double>(bits)
                       : width == 4  ? std::bit_cast<float>(std::uint32_t(bits))
                                     : half_to_double(bits);
  }
  return array;
}

std::vector<double> in_row_major_order(const NumberArray& array) {
  std::vector<double> moved(array.numbers.size());
  for (std::size_t from = 0; from < moved.size(); ++from) {
    std::size_t to = 0;
    std::size_t rest = from;
    for (const std::size_t length : array.shape) {
      to = to * length + rest % length;
      rest /= length;
    }
    moved[to] = array.numbers[from];
  }
  return moved;
}

NumberArray parse_npy(std::string_view bytes) {
  constexpr const char* kDamaged = "its .npy header is damaged or cut short";
  constexpr std::size_t kMostAxes = 32;
  const std::size_t begin = bytes.size() > 6 && bytes[6] == 1 ? 10 : 12;
  std::size_t length = 0;
  if (bytes.size() >= begin) std::memcpy(&length, bytes.data() + 8, begin - 8);
  if (length == 0 || length > bytes.size() - begin) throw InputError(kDamaged);
  Literal header;
  try {
    header = parse_literal(bytes.substr(begin, length));
  } catch (const InputError&) {
    throw InputError(kDamaged);
  }
  const Literal* type = header.find("descr");
  const Literal* order = header.find("fortran_order");
  const Literal* lengths = header.find("shape");
  if (type == nullptr || order == nullptr || lengths == nullptr ||
      lengths->items.size() > kMostAxes) {
    throw InputError(kDamaged);
  }
  const std::string descr = type->name() + "  ";
  if (descr[1] == 'O') {
    throw InputError(
        "it holds a Python pickle, which can run code and is never opened; save a "
        "plain array, or JSON");
  }
  std::vector<std::size_t> shape;
  for (const Literal& item : lengths->items) shape.push_back(parse_index(item.text).value_or(0));
  NumberArray array = decoded(bytes.substr(begin + length), std::move(shape), descr[1],
                              parse_index(trim(descr.substr(2))).value_or(0), descr[0] == '>');
  if (order->text == "True") array.numbers = in_row_major_order(array);
  return array;
}

NumberArray parse_tensor(std::string_view bytes, const char* wanted) {
  const TensorReader file(bytes);
  const auto dtypes = file.dtypes();
  const auto found = dtypes.size() == 1 ? dtypes.begin() : dtypes.find(wanted);
  if (found == dtypes.end()) {
    throw InputError(
        fmt::format("it has {} tensors, and none is named '{}'", dtypes.size(), wanted));
  }
  const auto& [name, dtype] = *found;
  const auto [shape, contents] = file.raw(name);
  const std::string type = lower_case(dtype == "BOOL" ? "B8" : dtype) + ' ';
  return decoded(contents, {shape.begin(), shape.end()}, type[0],
                 parse_index(trim(type.substr(1))).value_or(0) / 8, false);
}

}  // namespace

void refuse_foreign_bytes(std::string_view bytes) {
  const bool old_pickle = bytes.starts_with("(dp0") || bytes.starts_with("(lp0") ||
                          bytes.starts_with("cnumpy") || bytes.starts_with("ccollections");
  if (old_pickle || (bytes.size() > 1 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= 5)) {
    throw InputError(
        "it is a Python pickle, which can run code and is never opened; load it "
        "yourself, and save it with numpy.save, or as JSON or CSV");
  }
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\x1f\x8b") ||
      bytes.starts_with("PAR1")) {
    throw InputError(
        "it is an archive, such as .npz, .pt, .xlsx, .gz or .parquet; save what it "
        "holds as CSV, or with numpy.save");
  }
}

std::optional<NumberArray> parse_binary_array(std::string_view bytes, const char* name) {
  if (bytes.starts_with(kNpyMagic)) return parse_npy(bytes);
  if (bytes.size() > 8 && bytes.substr(4, 5) == std::string_view("\0\0\0\0{", 5)) {
    return parse_tensor(bytes, name);
  }
  refuse_foreign_bytes(bytes);
  return std::nullopt;
}

}  // namespace qtab
