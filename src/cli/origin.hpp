// Which file a row came from, and in what state that was. A load writes it into the row's column minima_file.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "cli/database.hpp"
#include "cli/formats/folders.hpp"

namespace minima::cli {

inline constexpr const char* kOriginColumn = "minima_file";

// Stays with a file when it is moved: its inode and, since that soon goes to another file once it is free, a digest of
// its time of birth. The device is no part of it, since that may get another number at each boot.
using Serial = std::pair<std::uint64_t, std::string>;
Serial serial_of(const FileStatus& status);

// Users' tables keep this, so a change needs a new number for the format. The text is the number 1 and then the members
// in their order, with spaces between them. Every row of an array repeats it, so it holds digests in place of times.
struct Origin {
  // Release 0.2.0 added a file again at each load. Its second rows stay, since the user may refer to them.
  enum class Role : char { part_of_file = '0', whole_file = '1', second_row = '2' };

  Role role = Role::part_of_file;
  std::string checksum;  // of an audio file's bytes, or empty
  int algorithm = 0;     // of a fingerprint; 0 if unknown
  std::uint64_t inode = 0;
  std::string birth_stamp;
  std::string content_stamp;
  std::string reading_stamp;
  std::string array;  // this and the path have %XX for any byte but printable ASCII, and for % and the space
  std::string path;   // absolute, and through no link

  // None for NULL, and for a format that is not known.
  static std::optional<Origin> parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Serial serial() const { return {inode, birth_stamp}; }
};

// SQL of an origin's text, with the role of a second row; and for whether it has that.
std::string as_second_row(const std::string& origin);
std::string is_second_row(const std::string& origin);

// A digest of the size and the time of modification, which stay when a file is moved.
std::string content_stamp_of(const FileStatus& status);

// A digest of all else that could make the file give other rows. `options` are those of the load, in any one form.
std::string reading_stamp_of(const FileStatus& status, const std::string& options);

// Whether the client made the table. Those of release 0.2.0 and earlier have no minima_file, and show it by their form.
bool is_clients_table(const Description& table, const Columns& sql_names);

// The name of a row without an origin may be a title, such as AC/DC. It is taken for the path of a file that has gone
// only if its first folder is here.
bool starts_with_folder(const std::string& name);

// For a row that has only a relative name, which was given in a folder that is no longer known. Its "." and ".." go.
std::string path_tail(const std::string& name);

}  // namespace minima::cli
