#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/interrupts.hpp"

namespace minima {

// Parses the output of Chromaprint's fpcalc, which must hold exactly one fingerprint, and returns its items. The
// fingerprint may be compressed or raw. It may stand alone, follow FINGERPRINT= on one line or several, or be in JSON.
// Anything else is an error.
std::vector<std::uint32_t> parse_chromaprint(std::string_view text, Interrupts interrupts = Interrupts());

}  // namespace minima
