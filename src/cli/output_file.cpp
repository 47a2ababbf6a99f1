#include "cli/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <system_error>
#include <thread>
#include <utility>

#include "cli/interruption.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

// A FIFO cannot be opened until it has a reader, and Ctrl-C must end that wait.
int open_special(const std::string& path, bool is_fifo) {
  while (true) {
    const int descriptor = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor >= 0 || errno != ENXIO || !is_fifo) return descriptor;
    check_for_signal();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

bool exchange_files(const std::filesystem::path& a, const std::filesystem::path& b) {
  return renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0;
}

}  // namespace

std::filesystem::path link_target(std::filesystem::path path) {
  constexpr int kMostLinks = 40;  // as the kernel
  for (int links = 0; links < kMostLinks && is_symlink(path); ++links) path = path.parent_path() / read_symlink(path);
  return path;
}

OutputFile::OutputFile(const std::string& path) : name_(path) {
  struct stat earlier{};
  replaces_ = stat(path.c_str(), &earlier) == 0;
  if (replaces_ ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) fail();
  if (replaces_ && !S_ISREG(earlier.st_mode)) {
    descriptor_ = open_special(path, S_ISFIFO(earlier.st_mode));
    if (descriptor_ < 0) fail();
    return;
  }

  path_ = link_target(path);
  draft_ = fmt::format("{}.{}.part", path_.string(), getpid());
  descriptor_ =
      open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces_ ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  if (descriptor_ < 0) fail();
  if (!replaces_) return;
  // Only root can keep another's file theirs. If even the group cannot be kept, its rights must not pass to another.
  const bool has_group = fchown(descriptor_, earlier.st_uid, earlier.st_gid) == 0 ||
                         fchown(descriptor_, static_cast<uid_t>(-1), earlier.st_gid) == 0;
  fchmod(descriptor_, earlier.st_mode & (has_group ? ACCESSPERMS : S_IRWXU | S_IRWXO));
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) { write_all(descriptor_, bytes, name_); }

void OutputFile::finish(const std::vector<OutputFile*>& files) {
  for (OutputFile* const file : files) file->close();
  check_for_signal();
  std::size_t named = 0;
  try {
    for (; named < files.size(); ++named) files[named]->take_name();
  } catch (const std::system_error&) {
    while (named > 0) files[--named]->give_name_back();
    throw;
  }
}

void OutputFile::fail() const { throw std::system_error(errno, std::generic_category(), "cannot write " + name_); }

void OutputFile::close() {
  if ((!draft_.empty() && fsync(descriptor_) != 0) || ::close(std::exchange(descriptor_, -1)) != 0) fail();
}

// Where the file system cannot exchange two files, as over NFS, the earlier one is lost here.
void OutputFile::take_name() {
  if (draft_.empty()) return;
  std::error_code missing;
  exchanged_ = is_regular_file(path_, missing) && exchange_files(draft_, path_);
  if (!exchanged_ && std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
}

void OutputFile::give_name_back() {
  if (exchanged_) exchange_files(draft_, path_);
  if (!replaces_) unlink(path_.c_str());
}

}  // namespace minima::cli
