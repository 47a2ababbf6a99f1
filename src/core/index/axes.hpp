// Real embeddings have most of their spread along a few principal axes. Projecting on orthonormal axes makes no chord
// longer, so codes of the projections bound distances too, from fewer bytes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/steps.hpp"

namespace minima::index {

struct Axes {
  // Projections take rows in multiples of this, and `count` is one of kAtOnce.
  static constexpr std::uint32_t kRowsAtOnce = 8;
  static constexpr std::uint32_t kAtOnce = 32;

  std::uint32_t count = 0;
  std::vector<float> components;  // the first component of each axis, then the second, and so on

  [[nodiscard]] std::size_t dimensions() const { return components.size() / count; }
  // Both hold rows end to end.
  void project(std::span<const float> rows, std::span<float> projections) const;
  // How far the projection of a row of length 2 or less may be from that on exactly orthonormal axes.
  [[nodiscard]] float rounding() const;
};

// Finds axes that hold nearly all of the sample's spread, or as much as a limited number can. It leaves `count` 0 if
// there are few dimensions. The sample's rows lie around the origin. Their number and their dimensions must be
// multiples of kRowsAtOnce.
Steps find_axes(std::span<const float> sample, std::uint32_t dimensions, Axes& axes);

}  // namespace minima::index
