// The files of the nearest-neighbour benchmarks. `extension` is for errors.
#pragma once

#include <string_view>

#include "cli/formats/array.hpp"

namespace minima::cli {

// .fvecs, .bvecs and .ivecs: each row is its number of dimensions as an int32, and then its elements.
Array parse_vecs(std::string_view file, Element element, std::string_view extension);

// .fbin, .u8bin and .i8bin: the numbers of rows and of dimensions as uint32, and then all elements.
Array parse_bin(std::string_view file, Element element, std::string_view extension);

}  // namespace minima::cli
