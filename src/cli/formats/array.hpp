// An array of numbers in a file, and the vectors that its rows become.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/formats/rows.hpp"

namespace minima::cli {

struct Element {
  char type = 'u';  // 'u', 'i' or 'f', as in NumPy
  std::uint64_t bytes = 1;
  bool big_endian = false;
};

struct Array {
  std::string_view data;
  Element element;
  std::uint64_t rows = 1;
  std::uint64_t row_elements = 1;
  std::uint64_t gap_bytes = 0;                 // between one row and the next
  std::vector<std::uint64_t> fortran_shape{};  // a row's axes, if the first axis is the fastest
};

// Floats and small signed or 16-bit integers become float32. The other integers keep their bytes, in the order of
// minima.to_bytes: 32-bit ones little-endian, and 64-bit ones with the highest byte first.
void read_array(const Array& array, const std::string& name, const TakeRow& take);

}  // namespace minima::cli
