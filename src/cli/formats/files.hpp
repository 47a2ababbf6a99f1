// Finds the files of a load, and gives each to the reader of its format.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "cli/formats/rows.hpp"

namespace minima::cli {

// A folder stands for the files below it, in the order of their paths, without hidden files and folders.
std::vector<std::string> files_of(const std::vector<std::string>& paths);

// It may throw after some rows. Returns the number of files that were left out, as only audio may be.
std::size_t read_files(const std::vector<std::string>& files, const LoadOptions& options, const TakeRow& take);

// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace minima::cli
