// The reductions on one thread, with the widest SIMD instructions that the processor has. Data may be unaligned.
#pragma once

#include <cstdint>

#include "core/bytes.hpp"
#include "core/elements.hpp"

namespace minima::reductions {

// Writes a Minimum for each segment of `data`.
void find_minima(Element element, Bytes data, std::uint32_t width, void* minima);

// Given a Minimum for each segment of `data`, writes for each element its segment's minimum, or with `subtract` its
// excess over that. Returns false if an excess overflows.
bool spread_minima(Element element, Bytes data, std::uint32_t width, const void* minima, bool subtract,
                   std::uint8_t* out);

// Sets each element of `least` to the lesser of itself and the element at the same position in `row`.
void lower_elements(Element element, WritableBytes least, const std::uint8_t* row);

}  // namespace minima::reductions
