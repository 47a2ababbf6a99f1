#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/interrupts.hpp"

namespace minima {

// The items of the one fingerprint in what Chromaprint's fpcalc prints: compressed or raw; bare, after FINGERPRINT= or
// in JSON. Anything else is an error.
std::vector<std::uint32_t> parse_chromaprint(std::string_view text, Interrupts interrupts = Interrupts());

}  // namespace minima
