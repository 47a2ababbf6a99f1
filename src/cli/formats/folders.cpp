#include "cli/formats/folders.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <set>
#include <system_error>

#include "cli/formats/rows.hpp"
#include "cli/formats/text.hpp"
#include "cli/interruption.hpp"
#include "cli/streams.hpp"

namespace minima::cli {
namespace {

namespace fs = std::filesystem;

// What tools and systems keep beside a user's files. A copy in the trash or in a snapshot must never pass for the one
// to keep.
bool is_system_name(const std::string& name) {
  constexpr std::array kNames{
      ".git",       ".hg",         ".svn",        ".DS_Store", ".AppleDouble",       ".Spotlight-V100",
      ".fseventsd", ".Trash",      ".Trashes",    ".snapshot", ".snapshots",         ".zfs",
      ".stfolder",  ".stversions", ".thumbnails", ".cache",    ".ipynb_checkpoints", "$RECYCLE.BIN",
      "#recycle",   "@eaDir"};
  return begins(name, "._") || begins(name, ".Trash-") || std::count(kNames.begin(), kNames.end(), name) != 0;
}

// Follows links, and sets errno on failure.
bool look_up(const std::string& path, struct statx& status) {
  return statx(AT_FDCWD, path.c_str(), 0, STATX_BASIC_STATS | STATX_BTIME, &status) == 0;
}

FileStatus status_from(const struct statx& status) {
  const auto nanoseconds = [](statx_timestamp time) {
    return static_cast<std::int64_t>((static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000) + time.tv_nsec);
  };
  return {{makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino},
          static_cast<std::int64_t>(status.stx_size),
          nanoseconds(status.stx_mtime),
          nanoseconds(status.stx_ctime),
          (status.stx_mask & STATX_BTIME) != 0 ? nanoseconds(status.stx_btime) : 0};
}

// In /var/tmp, since /tmp is often in memory. The file has no name, so that nothing stays behind however the process
// ends.
std::shared_ptr<const std::string> copy_stream(int stream, const std::string& name) {
  const char* const folder = secure_getenv("TMPDIR");
  std::string path = fmt::format("{}/minima.XXXXXX", folder != nullptr ? folder : "/var/tmp");
  const std::string title = fmt::format("a copy of {} to {}; TMPDIR names another folder", name, path);
  const int copy = mkostemp(path.data(), O_CLOEXEC);
  if (copy < 0) throw std::system_error(errno, std::generic_category(), "cannot write " + title);
  unlink(path.c_str());
  std::shared_ptr<const std::string> owner(new std::string(fmt::format("/proc/{}/fd/{}", getpid(), copy)),
                                           [copy](const std::string* text) {
                                             close(copy);
                                             delete text;
                                           });
  std::vector<char> block(1 << 16);
  while (const ssize_t count = read(stream, block.data(), block.size())) {
    if (count < 0 && errno != EINTR) throw std::system_error(errno, std::generic_category(), "cannot read " + name);
    if (count > 0) write_all(copy, {block.data(), static_cast<std::size_t>(count)}, title);
    check_for_signal();
  }
  return owner;
}

class Lister {
 public:
  void add(const std::string& path) {
    if (path == "-" || path == "/dev/stdin") {
      add_stream(STDIN_FILENO, "stdin");
      return;
    }
    struct statx status{};
    if (!look_up(path, status)) throw BadFile(path + ": " + std::generic_category().message(errno));
    if (S_ISDIR(status.stx_mode)) {
      add_folder(path);
    } else if (S_ISREG(status.stx_mode)) {
      if (is_new(status)) listing_.files.push_back({path, path, status_from(status)});
    } else if (S_ISFIFO(status.stx_mode)) {
      const int stream = open(path.c_str(), O_RDONLY | O_CLOEXEC);
      if (stream < 0) throw BadFile(path + ": " + std::generic_category().message(errno));
      add_stream(stream, "stdin");
      close(stream);
    } else {
      throw BadFile(path + ": it is not a plain file");
    }
  }

  Listing finish() { return std::move(listing_); }

 private:
  bool is_new(const struct statx& status) {
    const bool is_first = seen_.insert(status_from(status).identity).second;
    listing_.second_paths += is_first ? 0U : 1U;
    return is_first;
  }

  void add_stream(int stream, const std::string& name) {
    listing_.files.push_back({name, *listing_.copies.emplace_back(copy_stream(stream, name)), std::nullopt});
  }

  // Links come last, so that a file is named by its own path where the folder has that.
  void add_folder(const std::string& folder) {
    listing_.folders.push_back(folder);
    const std::size_t second_paths = listing_.second_paths;
    std::vector<std::pair<fs::path, FileStatus>> found;
    for (std::deque<fs::path> pending{folder}; !pending.empty();) {
      const fs::path path = std::move(pending.front());
      pending.pop_front();
      struct statx status{};
      if (!look_up(path, status) && errno != ENOENT && errno != ELOOP)
        throw BadFile(path.string() + ": " + std::generic_category().message(errno));
      if (!S_ISDIR(status.stx_mode) && !S_ISREG(status.stx_mode)) {
        ++listing_.system_entries;
      } else if (is_new(status)) {
        S_ISDIR(status.stx_mode) ? add_entries(path, pending) : void(found.emplace_back(path, status_from(status)));
      }
    }
    if (found.empty() && listing_.second_paths == second_paths) throw BadFile(folder + ": the folder has no files");
    std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (const auto& [path, status] : found) listing_.files.push_back({path, path, status});
  }

  void add_entries(const fs::path& folder, std::deque<fs::path>& pending) {
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder), {});
    std::sort(entries.rbegin(), entries.rend());
    for (const fs::directory_entry& entry : entries) {
      if (is_system_name(entry.path().filename())) {
        ++listing_.system_entries;
      } else {
        pending.insert(entry.is_symlink() ? pending.end() : pending.begin(), entry.path());
      }
    }
  }

  Listing listing_;
  std::set<FileIdentity> seen_;
};

}  // namespace

std::optional<FileStatus> status_of(const std::string& path) {
  struct statx status{};
  if (!look_up(path, status) || !S_ISREG(status.stx_mode)) return std::nullopt;
  return status_from(status);
}

bool is_missing(const std::string& path) {
  return access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

Listing list_files(const std::vector<std::string>& paths) {
  Lister lister;
  for (const std::string& path : paths) lister.add(path);
  return lister.finish();
}

}  // namespace minima::cli
