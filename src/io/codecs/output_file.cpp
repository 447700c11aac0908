// All that writing a file needs of the operating system.

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <filesystem>
#include <random>

#include "io/codecs/refuse_path.h"
#include "qtab/io/codecs/files.h"
#include "worlds/text.h"

namespace qtab {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kOutputChunk = std::size_t{1} << 16;

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// Where a path's links lead, whether or not anything is there.
struct LinkEnd {
  fs::path path;
  bool is_descriptor = false;  ///< Of any process. What lies behind one is never replaced.
  std::optional<int> own_descriptor = {};
};

LinkEnd follow_links(fs::path path) {
  constexpr int kMostLinks = 40;
  if (path == "-") return {path, true, STDOUT_FILENO};
  std::error_code error;
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path folder = fs::weakly_canonical(folder_of(path), error);
    const auto number = parse_index(path.filename().string());
    const bool of_a_process = folder.string().starts_with("/proc/") && folder.filename() == "fd";
    if (number && *number <= INT_MAX && (of_a_process || folder == "/dev/fd")) {
      const std::string own = fs::weakly_canonical("/proc/self", error).string() + '/';
      if (of_a_process && !folder.string().starts_with(own)) return {path, true};
      return {path, true, static_cast<int>(*number)};
    }
    const fs::path target = fs::read_symlink(path, error);
    if (error) break;
    path = folder / target;
  }
  return {path};
}

int duplicate_for_writing(int descriptor) {
  if ((fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY) {
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  }
  errno = EBADF;
  return -1;
}

/// In a sticky folder such as /tmp, only a file's owner or the folder's may replace it.
bool may_replace(const struct stat& file, const fs::path& folder) {
  struct stat around {};
  const uid_t user = geteuid();
  return stat(folder.c_str(), &around) != 0 || (around.st_mode & S_ISVTX) == 0 || user == 0 ||
         user == file.st_uid || user == around.st_uid;
}

/// A file that vanishes with the process unless `give_name` is called, or -1.
int open_nameless([[maybe_unused]] const fs::path& folder) {
#ifdef O_TMPFILE
  if (access("/proc/self/fd", X_OK) == 0) {
    return open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
  }
#endif
  return -1;
}

bool give_name(int descriptor, const std::string& name) {
  const std::string link = fmt::format("/proc/self/fd/{}", descriptor);
  return linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

std::string draft_beside(const fs::path& destination) {
  return folder_of(destination) / fmt::format("qtab-{:08x}.partial", std::random_device()());
}

/// Makes a new name outlast a power cut. Not every folder can be opened or synced.
void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

}  // namespace

std::optional<int> descriptor_named(const std::string& path) {
  return follow_links(path).own_descriptor;
}

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return follow_links(path).is_descriptor || fs::is_other(path, ignored);
}

void check_writable(const std::string& path) {
  // Opening and closing a pipe would end it for its reader.
  if (descriptor_named(path) || !is_stream(path)) {
    const OutputFile probe(path);
  } else if (access(path.c_str(), W_OK) != 0) {
    refuse_path("write", path);
  }
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (const auto own = descriptor_named(path_)) {
    descriptor_ = duplicate_for_writing(*own);
  } else if (is_stream(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  } else {
    open_draft();
  }
  if (descriptor_ < 0) refuse_path("write", path_);
}

void OutputFile::open_draft() {
  destination_ = follow_links(path_).path;
  const fs::path folder = folder_of(destination_);
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || path_.empty())) refuse_path("write", path_);
  if (exists && S_ISDIR(old.st_mode)) refuse_path("write", path_, EISDIR);
  if (exists && access(path_.c_str(), W_OK) != 0) refuse_path("write", path_);
  if (exists && !may_replace(old, folder)) refuse_path("replace another user's", path_, EPERM);
  descriptor_ = open_nameless(folder);
  if (descriptor_ < 0) {
    draft_ = draft_beside(destination_);
    descriptor_ = open(draft_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  }
  if (descriptor_ >= 0 && exists) fchmod(descriptor_, old.st_mode & 0777);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::fail() const {
  const int error = errno;
  const std::string what = path_ == "-" ? "to standard output" : quote(path_);
  throw std::system_error(error, std::generic_category(), "cannot write " + what);
}

void OutputFile::send(std::string_view& bytes) {
  while (!bytes.empty()) {
    const auto written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      // Whoever handed us the descriptor may have made it non-blocking.
      pollfd room{descriptor_, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      fail();
    }
  }
}

void OutputFile::flush() {
  std::string_view unsent = buffer_;
  try {
    send(unsent);
  } catch (const std::system_error&) {
    buffer_.erase(0, buffer_.size() - unsent.size());  // A later flush may find room for the rest.
    throw;
  }
  buffer_.clear();
}

void OutputFile::write(std::string_view bytes) {
  if (buffer_.size() + bytes.size() <= kOutputChunk) {
    buffer_ += bytes;
    return;
  }
  flush();
  send(bytes);
}

void OutputFile::put_in_place() {
  if (draft_.empty()) {
    if (give_name(descriptor_, destination_)) return;
    // A link cannot replace a file, so the draft has a name until the next call.
    const std::string draft = draft_beside(destination_);
    if (!give_name(descriptor_, draft)) fail();
    draft_ = draft;
  }
  if (rename(draft_.c_str(), destination_.c_str()) != 0) fail();
  draft_.clear();
}

void OutputFile::commit() {
  flush();
  if (destination_.empty()) return;
  if (fsync(descriptor_) != 0) fail();
  put_in_place();
  sync_folder(folder_of(destination_));
  destination_.clear();
}

void OutputFile::checkpoint(const Contents& rest) {
  flush();
  if (destination_.empty()) return;
  OutputFile copy(path_);
  std::string chunk(kOutputChunk, 0);
  for (off_t done = 0;;) {
    const auto got = pread(descriptor_, chunk.data(), chunk.size(), done);
    if (got < 0) fail();
    if (got == 0) break;
    copy.write({chunk.data(), static_cast<std::size_t>(got)});
    done += got;
  }
  if (rest) rest([&](std::string_view bytes) { copy.write(bytes); });
  copy.commit();
}

}  // namespace qtab
