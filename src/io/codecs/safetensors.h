#pragma once

#include <bit>
#include <cstring>
#include <list>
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

  /// In the metadata or, since a header's size is limited, as a tensor of bytes if it is long.
  void add_text(const std::string& key, std::string text);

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
  std::list<std::string> texts_;
};

/// What a file's first bytes say of the rest. Here and in reading, every fault is an `InputError`.
class TensorHeader {
 public:
  static constexpr std::size_t kFirstBytes = 9;
  /// The header's size, from the file's first `kFirstBytes`.
  static std::size_t size_from(std::string_view bytes);

  explicit TensorHeader(std::string_view bytes);

  std::size_t file_size() const { return file_size_; }

  /// Each tensor's name and type.
  std::map<std::string, std::string> dtypes() const;

  /// "" if it is absent.
  std::string text(const std::string& key) const;

 protected:
  struct Tensor {
    std::string dtype;
    std::vector<std::uint64_t> shape;
    std::size_t begin;  ///< In the file.
    std::size_t end;
  };
  std::map<std::string, Tensor> tensors_;

 private:
  std::map<std::string, std::string> metadata_;
  std::size_t file_size_;
};

/// Reads a whole file, which must end with its last tensor.
class TensorReader : public TensorHeader {
 public:
  static constexpr std::size_t kAnyRows = 0;

  explicit TensorReader(std::string_view bytes);

  /// A tensor's shape and bytes, unchecked.
  std::pair<std::vector<std::uint64_t>, std::string_view> raw(const std::string& name) const;

  /// What `add_text` stored; "" if it is absent.
  std::string long_text(const std::string& key) const;

  /// A matrix whose rows are `per_row` items long; none if it is absent.
  template <class Item>
  std::vector<Item> items(const std::string& name, const char* dtype,
                          std::size_t per_row = 1) const {
    const std::string_view bytes = bytes_of(name, dtype, per_row * sizeof(Item));
    std::vector<Item> result(bytes.size() / sizeof(Item));
    if (!bytes.empty()) std::memcpy(static_cast<void*>(result.data()), bytes.data(), bytes.size());
    return result;
  }

 private:
  std::string_view bytes_of(const std::string& name, const char* dtype,
                            std::size_t row_bytes) const;

  std::string_view bytes_;
};

}  // namespace qtab
