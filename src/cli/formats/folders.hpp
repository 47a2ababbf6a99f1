// Finds the files that the paths of a command stand for.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace minima::cli {

// The device and the inode, which are the same under every path that leads to a file.
using FileIdentity = std::pair<std::uint64_t, std::uint64_t>;

struct FileStatus {
  FileIdentity identity;
  std::int64_t size_bytes;
  std::int64_t modified_ns;
  std::int64_t changed_ns;  // also moves when a program puts the time of modification back
  std::int64_t born_ns;     // 0 where the file system does not keep it
};

// Follows links. None unless the path leads to a plain file.
std::optional<FileStatus> status_of(const std::string& path);

// False also where that cannot be told, as in a folder that may not be read.
bool is_missing(const std::string& path);

struct File {
  std::string name;                  // the path as the user wrote it
  std::string path;                  // where to read it
  std::optional<FileStatus> status;  // none for a stream
};

struct Listing {
  std::vector<File> files;
  std::vector<std::string> folders;                        // among the paths
  std::size_t system_entries = 0;                          // such as .git, or a dangling link
  std::size_t second_paths = 0;                            // to a file or a folder that is listed already
  std::vector<std::shared_ptr<const std::string>> copies;  // of streams; they last as long as this does
};

// Each file comes once. A folder stands for the files below it, in the order of their paths. "-" is stdin. It and any
// other stream is copied to a temporary file, since most readers go back in theirs.
Listing list_files(const std::vector<std::string>& paths);

}  // namespace minima::cli
