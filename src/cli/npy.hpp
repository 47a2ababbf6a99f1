// NumPy's file format, in versions 1 to 3.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace minima::cli {

class BadFile : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// An array of uint8 or of floats, as rows along its first axis. One of a single axis is a single row.
struct NpyArray {
  std::string_view data;
  std::uint64_t element_bytes = 1;
  bool big_endian = false;
  bool fortran_order = false;
  std::uint64_t rows = 1;
  std::vector<std::uint64_t> row_shape;
  std::uint64_t row_elements = 1;

  [[nodiscard]] bool is_float() const { return element_bytes > 1; }
  // `index` counts through the row with its last axis fastest.
  [[nodiscard]] const char* element(std::uint64_t row, std::uint64_t index) const;
};

bool starts_as_npy(std::string_view file);

// Throws BadFile unless the file is such an array, whole.
NpyArray parse_npy(std::string_view file);

// What comes before the elements of a one-dimensional float32 array.
std::string npy_header(std::uint64_t floats);

}  // namespace minima::cli
