// One thread, with the widest vector instructions that the processor has. Data may lie at any address.
#pragma once

#include <cstdint>

#include "core/bytes.hpp"
#include "core/elements.hpp"

namespace minima::reductions {

// Writes a Minimum for each segment of `data`.
void find_minima(Element element, Bytes data, std::uint32_t width, void* minima);

// Writes an element for each of `data`, given a Minimum for each of its segments. False if an excess overflows.
bool spread_minima(Element element, Bytes data, std::uint32_t width, const void* minima, bool subtract,
                   std::uint8_t* out);

// Lowers each element of `least` to the one at its position in `row`.
void lower_elements(Element element, WritableBytes least, const std::uint8_t* row);

}  // namespace minima::reductions
