// Saved output of Chromaprint's fpcalc.
#pragma once

#include <string>
#include <string_view>

#include "cli/formats/rows.hpp"

namespace minima::cli {

// A row for each fingerprint in the text, which is that of one call of fpcalc or of several.
void read_fpcalc(std::string_view text, const std::string& name, const TakeRow& take);

}  // namespace minima::cli
