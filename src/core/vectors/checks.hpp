// Checks on float vectors. `what` names the vector in error messages.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/bytes.hpp"

namespace minima::vectors {

// Throws unless the vector is a whole number of float32 values, all finite.
void check_vector(Bytes vector, std::string_view what);

void check_same_dimensions(std::size_t size_bytes, std::string_view what, std::size_t other_size_bytes,
                           std::string_view other);

}  // namespace minima::vectors
