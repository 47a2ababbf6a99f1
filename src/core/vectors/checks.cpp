#include "core/vectors/checks.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/elements.hpp"
#include "core/error.hpp"

namespace minima::vectors {

void check_vector(Bytes vector, std::string_view what) {
  const std::uint32_t count = count_elements(vector, Element::float32, what);
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto value = element_at<float>(vector.data(), i);
    if (std::isfinite(value)) continue;
    throw Error(Failure::bad_data,
                fmt::format("{} has {} at position {}", what, std::isnan(value) ? "NaN" : "an infinity", i),
                "Components must be finite. In a bytea they are little-endian float32: check the byte order, since "
                "float4send() and Java write big-endian.");
  }
}

void check_same_dimensions(std::size_t size_bytes, std::string_view what, std::size_t other_size_bytes,
                           std::string_view other) {
  if (size_bytes == other_size_bytes) return;
  throw Error(Failure::bad_data,
              fmt::format("{} has {} dimensions, but {} has {}", what, size_bytes / sizeof(float), other,
                          other_size_bytes / sizeof(float)),
              "All vectors of one call must have the same length.");
}

}  // namespace minima::vectors
