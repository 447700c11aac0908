#pragma once

#include <cstddef>
#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace qtab {

/// Takes output piece by piece.
using Sink = std::function<void(std::string_view)>;
/// Puts a whole file's bytes into a sink.
using Contents = std::function<void(const Sink&)>;

/// A file or a pipe, read only as far as is asked. Every fault is an `InputError`.
class InputFile {
 public:
  InputFile(std::string path, std::size_t max_bytes);

  /// Reads on until `bytes` has this many, or the file ends.
  const std::string& read_to(std::size_t count);

  void limit_to(std::size_t max_bytes) { max_bytes_ = max_bytes; }

  std::string bytes;

 private:
  std::string path_;
  std::size_t max_bytes_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// A file's bytes. Throws `InputError` if it cannot be read or is longer than `max_bytes`.
std::string read_file(const std::string& path, std::size_t max_bytes);

/// The open descriptor that a path stands for: "-" is 1, and /dev/fd/3 or a link to it is 3.
std::optional<int> descriptor_named(const std::string& path);

/// Whether output to a path passes through a descriptor, a device or a pipe, and replaces no file.
bool is_stream(const std::string& path);

/// How often long work puts what it has so far in place.
inline constexpr double kSecondsBetweenSaves = 30;

/// A file that is written whole or not at all: the bytes go to a nameless file in its folder, which
/// takes its place on `commit`. Links are followed, and streams are written directly.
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
  /// Puts a copy of what has been written so far in place, with any `rest`, and goes on.
  void checkpoint(const Contents& rest = {});

 private:
  void open_draft();
  void put_in_place();
  void flush();
  /// Leaves in `bytes` what it could not send.
  void send(std::string_view& bytes);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string destination_;  ///< Empty for a stream.
  std::string draft_;        ///< The name of the unfinished file, while it has one.
  std::string buffer_;
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);
void write_file(const std::string& path, const Contents& contents);

/// Writes a file of a new name, in the current folder or else the temporary one, and returns it.
std::string write_rescue_file(const std::string& extension, const Contents& contents);

/// `write_file`, but if that fails the error names a rescue file that has the contents.
void write_or_rescue(const std::string& path, const std::string& extension,
                     const Contents& contents);

/// Throws `InputError` if `OutputFile` would.
void check_writable(const std::string& path);

}  // namespace qtab
