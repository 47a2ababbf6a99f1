// Checks on float vectors. `what` names the vector in error messages.
#pragma once

#include <cstddef>
#include <string_view>

#include "core/vectors/float_vector.hpp"

namespace minima::vectors {

// The limits on a vector's largest component, which every finite float32 vector keeps. Above the first, sums of squares
// could overflow. Below the second they could vanish, though the vector is not all zeros.
inline constexpr double kMostLargest = 1e100;
inline constexpr double kLeastLargest = 1e-100;

// Whether the vector is a whole number of finite components, within those limits.
bool is_valid(FloatVector vector);
// Throws unless it is.
void check_vector(FloatVector vector, std::string_view what);

void check_same_dimensions(std::size_t dimensions, std::string_view what, std::size_t other_dimensions,
                           std::string_view other);

}  // namespace minima::vectors
