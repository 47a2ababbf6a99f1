// Splits a CSV, gzipped or not, into records.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace minima::cli {

struct Record {
  std::uint64_t line = 1;          // where it ends, from 1
  std::vector<std::string> cells;  // without spaces around them, and without the empty ones at the end
  std::size_t width = 0;           // with those
};

// Passes over records whose cells are all empty. It stops once `take` returns false.
void read_records(const std::string& path, char delimiter, const std::function<bool(const Record&)>& take);

}  // namespace minima::cli
