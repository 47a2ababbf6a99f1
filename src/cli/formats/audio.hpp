// Fingerprints sound files with Chromaprint's fpcalc.
#pragma once

#include <vector>

#include "cli/formats/files.hpp"

namespace minima::cli {

// Runs on all cores, and gives the rows in the order of the files. A file that fpcalc cannot read is named on stderr
// and left out, since a folder of music also holds covers and playlists.
void read_audio(const std::vector<const File*>& files, Reading& reading, const TakeFileRow& take);

}  // namespace minima::cli
