// Which recordings are copies of each other. That is not transitive: cut a second off a copy again and again, and the
// last is an excerpt of the first.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cli/csv_output.hpp"
#include "cli/members.hpp"
#include "cli/question.hpp"

namespace minima::cli {

class Copies {
 public:
  Copies(Snapshot& transaction, const Question& question);

  // The recordings that chains of copies connect, each group in the order of its ids.
  [[nodiscard]] std::vector<Group> chains() const;
  // Splits such groups, or what is left of them, so that each member is a copy of the first of its group.
  [[nodiscard]] std::vector<Group> split(const std::vector<Group>& chains) const;

 private:
  struct Recording {
    std::string id;
    std::vector<std::size_t> copies;  // ascending
    std::size_t first_equal;
  };

  [[nodiscard]] bool are_copies(const Member& a, const Member& b) const;

  std::vector<Recording> recordings_;  // those that have a copy; the index is the rank of the id
};

}  // namespace minima::cli
