// Runs the SQL examples of a page of the manual in order, and compares the results that they show.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <sstream>
#include <string>
#include <vector>

#include "support/session.hpp"

namespace minima::testing {

inline std::vector<std::string> cells_of(const std::string& comment) {
  std::vector<std::string> cells;
  std::istringstream line(comment.substr(2));
  for (std::string cell; std::getline(line, cell, '|');) {
    cells.emplace_back();
    std::istringstream(cell) >> cells.back();
  }
  return cells;
}

// A result is shown as comments that start with two spaces, the first of them with the columns' names. The lines of
// shell examples go to `run_shell`, if that is given. Returns the number of SQL examples.
inline int run_examples(Session& session, const std::string& markdown,
                        const std::function<void(const std::string&)>& run_shell = {}) {
  std::istringstream page(markdown);
  std::string sql;
  Rows shown;
  int examples = 0;
  bool inside = false;
  bool in_shell = false;
  for (std::string line; std::getline(page, line);) {
    if (inside && line.starts_with("--  ")) {
      shown.push_back(cells_of(line));
      continue;
    }
    if (!shown.empty() || (inside && line == "```")) {
      const Rows found = session.run(sql.empty() ? "SELECT" : sql);
      if (!shown.empty()) {
        EXPECT_EQ(found, Rows(shown.begin() + 1, shown.end())) << sql;
      }
      sql.clear();
      shown.clear();
      ++examples;
    }
    if (line.starts_with("```")) {
      inside = line == "```sql";
      in_shell = line == "```sh";
    } else if (in_shell && run_shell) {
      run_shell(line);
    } else if (inside) {
      sql += line + '\n';
    }
  }
  return examples;
}

}  // namespace minima::testing
