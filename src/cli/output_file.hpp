#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>

namespace minima::cli {

// A file that takes its name only once it is whole, so that a failure leaves any earlier one as it was.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path)
      : path_(unless_folder(std::move(path))),
        draft_(fmt::format("{}.{}.part", path_.string(), getpid())),
        stream_(draft_, std::ios::binary) {
    check();
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile() { unlink(draft_.c_str()); }

  std::ostream& stream() { return stream_; }

  void check() const {
    if (!stream_) throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }

  void finish() {
    stream_.close();
    check();
    std::filesystem::rename(draft_, path_);
  }

 private:
  static std::filesystem::path unless_folder(std::filesystem::path path) {
    if (is_directory(path)) throw std::system_error(EISDIR, std::generic_category(), "cannot write " + path.string());
    return path;
  }

  std::filesystem::path path_;
  std::filesystem::path draft_;
  std::ofstream stream_;
};

}  // namespace minima::cli
