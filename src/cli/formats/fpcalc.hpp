// Saved output of Chromaprint's fpcalc.
#pragma once

#include "cli/formats/folders.hpp"
#include "cli/formats/rows.hpp"

namespace minima::cli {

// As fpcalc -algorithm counts them.
inline constexpr int kUsualAlgorithm = 2;

// Chromaprint makes an item of 4 bytes for every 4096 / 3 samples at 11,025 Hz, once it has heard its lead-in.
inline constexpr double kItemsPerSecond = 8.08;
inline constexpr double kLeadInItems = 21;

// A row for each fingerprint in the file, which holds the output of one call of fpcalc or of several. An empty file,
// as fpcalc leaves for a cover, is named on stderr and left out.
void read_fpcalc(const File& file, Reading& reading, const TakeRow& take);

}  // namespace minima::cli
