// An array of numbers in a file, and its rows.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/formats/rows.hpp"

namespace minima::cli {

struct Array {
  std::string_view data;
  Element element;
  std::uint64_t rows = 1;
  std::uint64_t row_elements = 1;
  std::uint64_t gap_bytes = 0;                 // between one row and the next
  std::vector<std::uint64_t> fortran_shape{};  // a row's axes, if the first axis is the fastest
  std::uint64_t first_row = 0;                 // if this is a block of a longer array
  std::string_view name{};                     // if its file has several
};

// The rows are named after `name`.
void read_array(const Array& array, const std::string& name, const TakeRow& take);

}  // namespace minima::cli
