#include "qtab/io/codecs/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "io/codecs/refuse_path.h"

namespace qtab {
namespace {

/// A `std::system_error` whose message goes on after the system's own words.
class RescuedError : public std::system_error {
 public:
  RescuedError(std::error_code code, const std::string& message)
      : std::system_error(code), message_(message) {}
  const char* what() const noexcept override { return message_.what(); }

 private:
  std::runtime_error message_;
};

}  // namespace

InputFile::InputFile(std::string path, std::size_t max_bytes)
    : path_(std::move(path)),
      max_bytes_(max_bytes),
      file_(std::fopen(path_.c_str(), "rb"), std::fclose) {
  if (!file_) refuse_path("read", path_);
}

const std::string& InputFile::read_to(std::size_t count) {
  constexpr std::size_t kChunk = std::size_t{1} << 16;
  std::error_code sizeless;
  const std::size_t size = std::filesystem::file_size(path_, sizeless);
  // A pipe has no size, so it is read in chunks until it ends or passes the limit.
  for (std::size_t known = sizeless ? 0 : std::min(size, count);; known = bytes.size()) {
    if (known > max_bytes_) {
      throw InputError(fmt::format("{} is past the limit of {} MiB for this kind of file",
                                   quote(path_), max_bytes_ >> 20));
    }
    const std::size_t had = bytes.size();
    if (had >= count || std::feof(file_.get()) != 0) return bytes;
    bytes.resize(std::min(std::max(known, had) + kChunk, count));
    bytes.resize(had + std::fread(bytes.data() + had, 1, bytes.size() - had, file_.get()));
    if (std::ferror(file_.get()) != 0) refuse_path("read", path_);
  }
}

std::string read_file(const std::string& path, std::size_t max_bytes) {
  InputFile file(path, max_bytes);
  file.read_to(std::string::npos);
  return std::move(file.bytes);
}

void write_file(const std::string& path, const Contents& contents) {
  OutputFile file(path);
  contents([&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

void write_file(const std::string& path, std::string_view bytes) {
  write_file(path, [&](const Sink& sink) { sink(bytes); });
}

std::string write_rescue_file(const std::string& extension, const Contents& contents) {
  const auto write_in = [&](const std::filesystem::path& folder) {
    std::string path;
    do {
      path = folder /
             fmt::format("qtab-unfinished-{}.{}", std::random_device()() % 1'000'000, extension);
    } while (std::filesystem::exists(path));
    write_file(path, contents);
    return path;
  };
  try {
    return write_in("");
  } catch (const std::runtime_error&) {
    return write_in(std::filesystem::temp_directory_path());
  }
}

void write_or_rescue(const std::string& path, const std::string& extension,
                     const Contents& contents) {
  const auto after_rescue = [&](const std::string& fault) {
    try {
      return fault + "; saved as " + printable(write_rescue_file(extension, contents)) + " instead";
    } catch (const std::runtime_error&) {
      return fault + "; no rescue file could be written either";
    }
  };
  try {
    write_file(path, contents);
  } catch (const InputError& error) {
    throw InputError(after_rescue(error.what()));
  } catch (const std::system_error& error) {
    throw RescuedError(error.code(), after_rescue(error.what()));
  }
}

}  // namespace qtab
