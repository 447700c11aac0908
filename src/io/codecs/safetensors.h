#pragma once

#include <bit>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "qtab/io/codecs/files.h"

namespace qtab {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

/// Writes the safetensors format. It keeps views of the tensors, and no copies.
class TensorWriter {
 public:
  /// A matrix of `dtype`, each row `per_row` items long. One with no rows is left out.
  void add(const std::string& name, const char* dtype, const auto& items, std::size_t per_row = 1) {
    add_bytes(name, dtype, std::as_bytes(std::span(items)), std::size(items) / per_row);
  }

  void write(const Sink& sink) const;

  std::map<std::string, std::string> metadata;

 private:
  struct Tensor {
    std::string name;
    std::string dtype;
    std::span<const std::byte> bytes;
    std::size_t rows;
  };
  void add_bytes(const std::string& name, const char* dtype, std::span<const std::byte> bytes,
                 std::size_t rows);

  std::vector<Tensor> tensors_;
};

/// Reads it. Every fault is an `InputError`.
class TensorReader {
 public:
  explicit TensorReader(std::string_view bytes);

  /// A tensor's bytes as items; none if it is absent.
  template <class Item>
  std::vector<Item> items(const std::string& name, const char* dtype) const {
    const std::string_view bytes = bytes_of(name, dtype, sizeof(Item));
    std::vector<Item> result(bytes.size() / sizeof(Item));
    if (!bytes.empty()) std::memcpy(static_cast<void*>(result.data()), bytes.data(), bytes.size());
    return result;
  }

  /// Each tensor's name and type.
  std::map<std::string, std::string> dtypes() const;

  /// "" if it is absent.
  std::string text(const std::string& key) const;

 private:
  struct Tensor {
    std::string dtype;
    std::string_view bytes;
  };
  std::string_view bytes_of(const std::string& name, const char* dtype, std::size_t item) const;

  std::map<std::string, Tensor> tensors_;
  std::map<std::string, std::string> metadata_;
};

}  // namespace qtab
