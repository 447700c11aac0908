#include "qtab/io/codecs/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <random>
#include <system_error>

#include "qtab/model/errors.h"

namespace qtab {
namespace {

constexpr std::size_t kFileChunk = std::size_t{1} << 16;

[[noreturn]] void refuse_path(std::string_view verb, const std::string& path, int error = errno) {
  throw InputError(
      fmt::format("cannot {} {}: {}", verb, quote(path), std::generic_category().message(error)));
}

bool is_device_or_pipe(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_other(path, ignored);
}

}  // namespace

std::string read_file(const std::string& path, std::size_t max_bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  struct stat status {};
  if (!file || fstat(fileno(file.get()), &status) != 0) refuse_path("read", path);
  std::string bytes;
  // A pipe has no size, so it is read in chunks until it ends or passes the limit.
  for (std::size_t wanted = status.st_size; wanted <= max_bytes; wanted = bytes.size()) {
    const std::size_t had = bytes.size();
    bytes.resize(wanted + kFileChunk);
    bytes.resize(had + std::fread(bytes.data() + had, 1, bytes.size() - had, file.get()));
    if (std::ferror(file.get()) != 0) refuse_path("read", path);
    if (std::feof(file.get()) != 0 && bytes.size() <= max_bytes) return bytes;
  }
  throw InputError(fmt::format("{} is past the limit of {} MiB for this kind of file", quote(path),
                               max_bytes >> 20));
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (is_device_or_pipe(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    if (descriptor_ < 0) refuse_path("write", path_);
    return;
  }
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || path_.empty())) refuse_path("write", path_);
  if (exists && S_ISDIR(old.st_mode)) refuse_path("write", path_, EISDIR);
  if (exists && access(path_.c_str(), W_OK) != 0) refuse_path("write", path_);
  // Through a link, it is the linked file that is replaced.
  const auto destination =
      exists ? std::filesystem::canonical(path_) : std::filesystem::path(path_);
  destination_ = destination;
  temporary_ = destination.parent_path() / fmt::format(".qtab-{:08x}.tmp", std::random_device()());
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) refuse_path("write", path_);
  if (exists) fchmod(descriptor_, old.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::fail() const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(), "cannot write " + quote(path_));
}

void OutputFile::flush(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() <= kFileChunk) {
    buffer_ += bytes;
    return;
  }
  flush(buffer_);
  buffer_.clear();
  flush(bytes);
}

void OutputFile::commit() {
  flush(buffer_);
  buffer_.clear();
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0 || rename(temporary_.c_str(), destination_.c_str()) != 0) fail();
  temporary_.clear();
}

void OutputFile::checkpoint() {
  if (temporary_.empty()) return;
  flush(buffer_);
  buffer_.clear();
  OutputFile copy(path_);
  std::filesystem::copy_file(temporary_, copy.temporary_,
                             std::filesystem::copy_options::overwrite_existing);
  copy.commit();
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void check_writable(const std::string& path) {
  // Opening and closing a pipe would end it for its reader.
  if (!is_device_or_pipe(path)) const OutputFile probe(path);
}

}  // namespace qtab
