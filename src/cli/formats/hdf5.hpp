// The datasets of HDF5 files.
#pragma once

#include <string>

#include "cli/formats/folders.hpp"
#include "cli/formats/rows.hpp"

namespace minima::cli {

// Reads the dataset `chosen`, a block at a time. If that is empty it reads the only one, or else ann-benchmarks' train.
void read_hdf5(const File& file, const std::string& chosen, const TakeRow& take);

}  // namespace minima::cli
