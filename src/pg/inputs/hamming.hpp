#pragma once

#include <cstdint>

#include "core/bytes.hpp"

namespace minima::pg {

// Of two vectors of one length. It can be cancelled.
std::uint64_t differing_bits(Bytes a, Bytes b);

}  // namespace minima::pg
