#include "core/vectors/checks.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/error.hpp"
#include "core/vectors/sums.hpp"

namespace minima::vectors {

bool is_valid(FloatVector vector) {
  const double largest = largest_of(vector);
  return vector.bytes.size() % sizeof(float) == 0 && largest <= kMostLargest &&
         (largest >= kLeastLargest || largest == 0);
}

void check_vector(FloatVector vector, std::string_view what) {
  if (is_valid(vector)) return;
  const std::uint32_t count = count_elements(vector.bytes, vector.element, what);
  for (std::uint32_t i = 0; i < count; ++i) {
    if (std::isfinite(vector[i])) continue;
    throw Error(Failure::bad_data,
                fmt::format("{} has {} at position {}", what, std::isnan(vector[i]) ? "NaN" : "an infinity", i),
                vector.element == Element::float64
                    ? "Components must be finite."
                    : "Components must be finite. A bytea is read as little-endian float32, but NumPy's default is "
                      "float64, float4send() and Java write big-endian, and hashes need metric => 'hamming'.");
  }
  const double largest = largest_of(vector);
  throw Error(Failure::past_limit,
              fmt::format("the largest component of {} is {}, which is past the limit of {}", what, largest,
                          largest > kMostLargest ? kMostLargest : kLeastLargest),
              "Scale the vectors.");
}

void check_same_dimensions(std::size_t dimensions, std::string_view what, std::size_t other_dimensions,
                           std::string_view other) {
  if (dimensions == other_dimensions) return;
  throw Error(Failure::bad_data,
              fmt::format("{} has {} dimensions, but {} has {}", what, dimensions, other, other_dimensions),
              "All vectors of one call must have the same length.");
}

}  // namespace minima::vectors
