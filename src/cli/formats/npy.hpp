// NumPy's file format, in versions 1 to 3.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cli/formats/array.hpp"

namespace minima::cli {

bool starts_as_npy(std::string_view file);

// Rows lie along the first axis, and an array of a single axis is a single row. Throws BadFile unless the file is one
// whole array of integers or floats.
Array parse_npy(std::string_view file);

// What comes before the elements of a one-dimensional float32 array.
std::string npy_header(std::uint64_t floats);

}  // namespace minima::cli
