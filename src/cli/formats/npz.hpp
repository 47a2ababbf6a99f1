// NumPy's zip archives of arrays.
#pragma once

#include <string>

#include "cli/formats/folders.hpp"
#include "cli/formats/rows.hpp"

namespace minima::cli {

// Reads the array named `chosen`. If that is empty it reads all, which must then have rows of one type and length.
void read_npz(const File& file, const std::string& chosen, const TakeRow& take);

}  // namespace minima::cli
