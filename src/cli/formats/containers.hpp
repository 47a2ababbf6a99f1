// Files that hold rows or other files, and that no reader here takes. Their bytes are not what anyone wants to search.
#pragma once

#include <string_view>

#include "cli/formats/folders.hpp"

namespace minima::cli {

bool starts_as_hdf5(std::string_view bytes);

// These throw BadFile, with the way to convert the file.
void refuse_parquet(const File& file, std::string_view bytes);
void refuse_containers(const File& file, std::string_view bytes);

}  // namespace minima::cli
