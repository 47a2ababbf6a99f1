// Runs the SQL examples of a page of the manual in order, and compares the results that they show.
#include <fstream>
#include <sstream>

#include "server/on_device.hpp"

namespace minima::testing {
namespace {

std::vector<std::string> cells_of(const std::string& comment) {
  std::vector<std::string> cells;
  std::istringstream line(comment.substr(2));
  for (std::string cell; std::getline(line, cell, '|');) {
    cells.emplace_back();
    std::istringstream(cell) >> cells.back();
  }
  return cells;
}

class Manual : public OnDevice {
 protected:
  // A result is shown as comments that start with two spaces, the first of them with the columns' names.
  void run_page(const std::string& name) {
    session().run("DROP SCHEMA IF EXISTS manual CASCADE; CREATE SCHEMA manual; SET search_path = manual");
    std::ifstream page("docs/" + name + ".md");
    std::string sql;
    Rows shown;
    int examples = 0;
    bool inside = false;
    for (std::string line; std::getline(page, line);) {
      if (inside && line.starts_with("--  ")) {
        shown.push_back(cells_of(line));
        continue;
      }
      if (!shown.empty() || (inside && line == "```")) {
        const Rows found = session().run(sql.empty() ? "SELECT" : sql);
        if (!shown.empty()) {
          EXPECT_EQ(found, Rows(shown.begin() + 1, shown.end())) << sql;
        }
        sql.clear();
        shown.clear();
        ++examples;
      }
      if (line.starts_with("```")) {
        inside = line == "```sql";
      } else if (inside) {
        sql += line + '\n';
      }
    }
    EXPECT_GT(examples, 0);
  }
};

TEST_P(Manual, Tutorial) { run_page("tutorial"); }
TEST_P(Manual, Slices) { run_page("slices"); }
TEST_P(Manual, Operations) { run_page("operations"); }
TEST_P(Manual, Vectors) { run_page("vectors"); }
TEST_P(Manual, Reductions) { run_page("reductions"); }
TEST_P(Manual, Jobs) { run_page("jobs"); }
TEST_P(Manual, Workloads) { run_page("workloads"); }

INSTANTIATE_ON_BOTH_DEVICES(Manual);

}  // namespace
}  // namespace minima::testing
