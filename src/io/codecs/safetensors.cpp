#include "io/codecs/safetensors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "qtab/model/errors.h"

namespace qtab {
namespace {

constexpr std::uint64_t kMaxHeaderBytes = 100'000'000;  // The format's own limit.
constexpr std::uint64_t kMaxTensorBytes = std::uint64_t{1} << 60;

std::size_t bytes_per_number(std::string_view dtype) {
  return dtype == "U8" ? 1 : dtype.ends_with("32") ? 4 : 8;
}

}  // namespace

void TensorWriter::add_bytes(const std::string& name, const char* dtype,
                             std::span<const std::byte> bytes, std::size_t rows) {
  if (rows == 0) return;
  // Wider numbers go first, so that every tensor is aligned.
  const auto narrower = std::find_if(tensors_.begin(), tensors_.end(), [&](const Tensor& other) {
    return bytes_per_number(other.dtype) < bytes_per_number(dtype);
  });
  tensors_.insert(narrower, {name, dtype, bytes, rows});
}

void TensorWriter::add_text(const std::string& key, std::string text) {
  constexpr std::size_t kLongestInHeader = 1 << 20;
  if (text.size() > kLongestInHeader) return add(key, "U8", texts_.emplace_back(std::move(text)));
  metadata[key] = std::move(text);
}

void TensorWriter::write(const Sink& sink) const {
  nlohmann::json header = {{"__metadata__", metadata}};
  std::size_t offset = 0;
  for (const Tensor& tensor : tensors_) {
    const std::size_t columns = tensor.bytes.size() / bytes_per_number(tensor.dtype) / tensor.rows;
    header[tensor.name] = {{"dtype", tensor.dtype},
                           {"shape", {tensor.rows, columns}},
                           {"data_offsets", {offset, offset + tensor.bytes.size()}}};
    offset += tensor.bytes.size();
  }
  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = text.size();
  sink({reinterpret_cast<const char*>(&length), sizeof length});
  sink(text);
  for (const Tensor& tensor : tensors_) {
    sink({reinterpret_cast<const char*>(tensor.bytes.data()), tensor.bytes.size()});
  }
}

std::size_t TensorHeader::size_from(std::string_view bytes) {
  std::uint64_t length = 0;
  if (bytes.size() >= kFirstBytes) std::memcpy(&length, bytes.data(), sizeof length);
  if (length == 0 || length > kMaxHeaderBytes || bytes[sizeof length] != '{') {
    throw InputError(bytes.empty() ? "it is empty" : "it is not a safetensors file");
  }
  return sizeof length + length;
}

TensorHeader::TensorHeader(std::string_view bytes) : file_size_(size_from(bytes)) {
  constexpr const char* kDamaged = "its safetensors header is damaged";
  const std::size_t size = file_size_;
  if (size > bytes.size()) throw InputError("it is cut short, inside its header");
  const auto count = [&](const nlohmann::json& number) {
    if (!number.is_number_unsigned() || number > kMaxTensorBytes) throw InputError(kDamaged);
    return number.get<std::size_t>();
  };
  std::vector<std::pair<std::size_t, std::size_t>> spans;
  try {
    const auto header = nlohmann::json::parse(bytes.substr(0, size).substr(sizeof(std::uint64_t)));
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") {
        entry.get_to(metadata_);
        continue;
      }
      const auto& offsets = entry.at("data_offsets");
      Tensor& tensor = tensors_[name] = {entry.at("dtype").get<std::string>(),
                                         {},
                                         size + count(offsets.at(0)),
                                         size + count(offsets.at(1))};
      for (const auto& length : entry.at("shape")) tensor.shape.push_back(count(length));
      spans.emplace_back(tensor.begin, tensor.end);
    }
  } catch (const nlohmann::json::exception&) {
    throw InputError(kDamaged);
  }
  // The format allows no gap and no overlap.
  std::sort(spans.begin(), spans.end());
  for (const auto& [begin, end] : spans) {
    if (begin != file_size_ || end < begin) throw InputError(kDamaged);
    file_size_ = end;
  }
}

TensorReader::TensorReader(std::string_view bytes) : TensorHeader(bytes), bytes_(bytes) {
  if (bytes.size() > file_size()) throw InputError("other bytes follow its last tensor");
  for (const auto& [name, tensor] : tensors_) {
    if (tensor.begin <= bytes.size() && tensor.end > bytes.size()) {
      throw InputError(fmt::format("it is cut short, inside tensor {}", quote(name)));
    }
  }
}

std::map<std::string, std::string> TensorHeader::dtypes() const {
  std::map<std::string, std::string> dtypes;
  for (const auto& [name, tensor] : tensors_) dtypes[name] = tensor.dtype;
  return dtypes;
}

std::string TensorHeader::text(const std::string& key) const {
  const auto found = metadata_.find(key);
  return found == metadata_.end() ? "" : found->second;
}

std::pair<std::vector<std::uint64_t>, std::string_view> TensorReader::raw(
    const std::string& name) const {
  const Tensor& tensor = tensors_.at(name);
  return {tensor.shape, bytes_.substr(tensor.begin, tensor.end - tensor.begin)};
}

std::string TensorReader::long_text(const std::string& key) const {
  return tensors_.contains(key) ? std::string(bytes_of(key, "U8", 1)) : text(key);
}

std::string_view TensorReader::bytes_of(const std::string& name, const char* dtype,
                                        std::size_t row_bytes) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) return {};
  const auto& [stored_dtype, shape, begin, end] = found->second;
  if (stored_dtype != dtype) {
    throw InputError(
        fmt::format("tensor {} has type {}, not {}", quote(name), quote(stored_dtype), dtype));
  }
  const std::size_t number = bytes_per_number(dtype);
  const std::size_t columns = shape.size() == 2 ? shape[1] : 1;
  const bool fills_its_bytes = (shape.size() == 1 || shape.size() == 2) &&
                               1.0 * number * shape[0] * columns == double(end - begin);
  if (!fills_its_bytes || (row_bytes != kAnyRows && number * columns != row_bytes)) {
    throw InputError(
        fmt::format("tensor {} has shape [{}], {}", quote(name),
                    fmt::join(std::span(shape).first(std::min<std::size_t>(shape.size(), 4)), ", "),
                    fills_its_bytes ? fmt::format("but needs rows of {}", row_bytes / number)
                                    : "which does not fit its bytes"));
  }
  return bytes_.substr(begin, end - begin);
}

}  // namespace qtab
