// Checks groups against the files on disk, so that keeping one member of each loses nothing.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/origin.hpp"
#include "cli/question.hpp"

namespace minima::cli {

struct Member {
  std::string id;
  std::string name;
  std::string origin;    // as the table has it
  std::size_t rank = 0;  // of its id, among those of all groups
};

using Group = std::vector<Member>;

inline bool has_readable_origins(const Table& table) {
  const Column* const origins = table.description.find(kOriginColumn);
  return origins != nullptr && origins->is_readable;
}

// Takes out each member that is a second row of a file, or whose file has changed since it was loaded. One whose file
// has gone is taken out too, unless no file of its group is here, as on another machine. Then the groups of less than
// two go. `rows` are all of the table's, in the order of their ids. Returns warnings that say what was taken out.
std::vector<std::string> keep_separate_files(std::vector<Group>& groups, const std::vector<Member>& rows,
                                             const Table& table);

}  // namespace minima::cli
