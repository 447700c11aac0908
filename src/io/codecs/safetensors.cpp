#include "io/codecs/safetensors.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "qtab/model/errors.h"

namespace qtab {
namespace {

constexpr std::uint64_t kMaxHeaderBytes = 100'000'000;  // The format's own limit.

std::size_t bytes_per_number(std::string_view dtype) { return dtype.ends_with("32") ? 4 : 8; }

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

TensorReader::TensorReader(std::string_view bytes) {
  std::uint64_t length = 0;
  if (bytes.size() > sizeof length) std::memcpy(&length, bytes.data(), sizeof length);
  if (length == 0 || length > kMaxHeaderBytes || bytes[sizeof length] != '{') {
    throw InputError(bytes.empty() ? "it is empty" : "it is not a safetensors file");
  }
  bytes.remove_prefix(sizeof length);
  if (length > bytes.size()) throw InputError("it is cut short, inside its header");
  const std::string_view data = bytes.substr(length);
  try {
    const auto header = nlohmann::json::parse(bytes.substr(0, length));
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") {
        entry.get_to(metadata_);
        continue;
      }
      const auto [begin, end] = entry.at("data_offsets").get<std::pair<double, double>>();
      if (!(begin >= 0 && begin <= end && end <= static_cast<double>(data.size()))) {
        throw InputError(fmt::format("it is cut short, inside tensor {}", quote(name)));
      }
      tensors_[name] = {entry.at("dtype").get<std::string>(),
                        data.substr(std::size_t(begin), std::size_t(end) - std::size_t(begin))};
    }
  } catch (const nlohmann::json::exception&) {
    throw InputError("its safetensors header is damaged");
  }
}

std::map<std::string, std::string> TensorReader::dtypes() const {
  std::map<std::string, std::string> dtypes;
  for (const auto& [name, tensor] : tensors_) dtypes[name] = tensor.dtype;
  return dtypes;
}

std::string TensorReader::text(const std::string& key) const {
  const auto found = metadata_.find(key);
  return found == metadata_.end() ? "" : found->second;
}

std::string_view TensorReader::bytes_of(const std::string& name, const char* dtype,
                                        std::size_t item) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) return {};
  if (found->second.dtype != dtype || found->second.bytes.size() % item != 0) {
    throw InputError(fmt::format("tensor {} has the wrong type or shape", quote(name)));
  }
  return found->second.bytes;
}

}  // namespace qtab
