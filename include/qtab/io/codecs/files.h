#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace qtab {

/// Takes output piece by piece.
using Sink = std::function<void(std::string_view)>;

/// A file's bytes. Throws `InputError` if it cannot be read or is longer than `max_bytes`.
std::string read_file(const std::string& path, std::size_t max_bytes);

/// A file that is written whole or not at all: the bytes go to a temporary file beside it, which
/// takes its place on `commit`. Devices and pipes are written directly.
class OutputFile {
 public:
  /// Throws `InputError` if the path cannot be written, so open it before long work.
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Both throw `std::system_error`, as on a full disk, and leave any old file as it was.
  void write(std::string_view bytes);
  void commit();
  /// Puts a copy of what has been written so far in place, and goes on.
  void checkpoint();

 private:
  void flush(std::string_view bytes);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string destination_;
  std::string temporary_;
  std::string buffer_;
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);

/// Throws `InputError` if `OutputFile` would.
void check_writable(const std::string& path);

}  // namespace qtab
