#pragma once

#include <cstdint>

#include "core/bytes.hpp"

namespace minima::pg {

// The Hamming distance of two vectors of equal length. It checks for interrupts.
std::uint64_t differing_bits(Bytes a, Bytes b);

}  // namespace minima::pg
