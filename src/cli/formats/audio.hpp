// Fingerprints sound files with Chromaprint's fpcalc.
#pragma once

#include <string>
#include <vector>

#include "cli/formats/rows.hpp"

namespace minima::cli {

// Runs on all cores, and gives the rows in the order of the paths. A file that fpcalc cannot read is named on stderr
// and left out, since a folder of music also holds covers and playlists. Returns the number of those.
std::size_t read_audio(const std::vector<std::string>& paths, const TakeRow& take);

}  // namespace minima::cli
