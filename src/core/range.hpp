#pragma once

#include <algorithm>
#include <cstdint>

namespace minima {

// The half-open range of indexes [begin, end). It also runs on the GPU.
struct Range {
  std::uint32_t begin;
  std::uint32_t end;

  [[nodiscard]] constexpr std::uint32_t size() const { return end - begin; }
  [[nodiscard]] constexpr bool empty() const { return end <= begin; }
  [[nodiscard]] constexpr Range below(std::uint32_t limit) const {
    return {.begin = std::min(begin, limit), .end = std::min(end, limit)};
  }
  // The subrange of at most `most` indexes that starts at `first`.
  [[nodiscard]] constexpr Range piece(std::uint32_t first, std::uint32_t most) const {
    return {.begin = first, .end = first + std::min(most, end - first)};
  }

  bool operator==(const Range&) const = default;
};

// The number of pairs (i, j) with i in `a`, j in `b` and i < j.
constexpr std::uint64_t ascending_pairs(Range a, Range b) {
  const auto below = [](std::uint64_t end_a, std::uint64_t end_b) {
    const std::uint64_t rows = std::min(end_a, end_b);
    return (rows * end_b) - (rows * (rows + 1) / 2);
  };
  return below(a.end, b.end) - below(a.begin, b.end) - below(a.end, b.begin) + below(a.begin, b.begin);
}

}  // namespace minima
