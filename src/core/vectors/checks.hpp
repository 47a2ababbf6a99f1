// What is asked of a float vector. `what` names it in messages.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/bytes.hpp"

namespace minima::vectors {

// Throws unless it is whole, finite float32s.
void check_vector(Bytes vector, std::string_view what);

void check_same_dimensions(std::size_t size_bytes, std::string_view what, std::size_t other_size_bytes,
                           std::string_view other);

}  // namespace minima::vectors
