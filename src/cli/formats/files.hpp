// Gives each file to the reader of its format.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "cli/formats/folders.hpp"
#include "cli/formats/rows.hpp"

namespace minima::cli {

using TakeFileRow = std::function<void(const File&, const Row&)>;

// A file's rows come together. It may throw after some of them.
void read_files(const std::vector<const File*>& files, Reading& reading, const TakeFileRow& take);

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace minima::cli
