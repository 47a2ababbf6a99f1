#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "support/vectors.hpp"

namespace minima::testing {

// Float vectors around one center of their own, some so close that the codes' rounding is large beside the differences
// of their distances. Among them are duplicates, opposites, zeros, single spikes, and vectors of any magnitude.
inline Vectors awkward_vectors(std::uint32_t count, std::uint32_t dimensions, Random& random) {
  const auto any_of = [&](const auto& choices) {
    return choices.at(random.between(1, static_cast<std::uint32_t>(choices.size())) - 1);
  };
  constexpr std::array kExponents{0, 0, 0, 0, 125, 63, 58, -58, -70, -135, -200};
  const float spread = any_of(std::array{1.0F, 1.0F, 0.05F, 0.001F});
  const int usual_exponent = any_of(kExponents);
  std::vector<float> center(dimensions);
  for (float& component : center) component = random.real();
  Vectors vectors(Element::float32);
  for (std::vector<float> vector = center; vectors.size() < count; vectors.add(bytes_of<float>(vector))) {
    const std::uint32_t kind = random.between(0, 39);
    if (kind == 0) continue;
    const int exponent = kind == 1 ? any_of(kExponents) : usual_exponent;
    for (std::uint32_t i = 0; i < dimensions; ++i) {
      const float own = (kind == 2 ? -center[i] : center[i]) + (spread * random.real());
      vector[i] = kind == 3 ? 0 : std::ldexp(own, kind == 4 ? any_of(kExponents) : exponent);
    }
    if (kind == 3) vector[random.between(0, dimensions - 1)] = any_of(std::array{0.0F, 1.0F, -3e38F, 1e-45F});
  }
  return vectors;
}

// Random sums of that many random vectors, as embeddings have few directions that matter.
inline Vectors vectors_in_span(std::uint32_t count, std::uint32_t dimensions, std::uint32_t directions,
                               Random& random) {
  const Vectors axes = random.float_vectors(directions, dimensions);
  Vectors vectors(Element::float32);
  while (vectors.size() < count) {
    std::vector<float> vector(dimensions);
    for (std::uint32_t axis = 0; axis < directions; ++axis) {
      const float weight = random.real();
      const std::span<const float> own = records_in<float>(axes[axis]);
      for (std::size_t at = 0; at < dimensions; ++at) vector[at] += weight * own[at];
    }
    vectors.add(bytes_of<float>(vector));
  }
  return vectors;
}

}  // namespace minima::testing
