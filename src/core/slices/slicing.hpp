// The terms of a slice search. The constexpr functions here also run on the GPU.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

namespace minima::slices {

// The longest slice whose sum of differences fits 32 bits.
inline constexpr std::uint32_t kMaxSliceBytes = std::uint32_t{1} << 24;

struct Slicing {
  std::uint32_t size_bytes;
  std::uint32_t shift_bytes;

  // A pair with a vector shorter than the size uses that vector's length instead.
  [[nodiscard]] constexpr Slicing for_pair(std::uint32_t length_a, std::uint32_t length_b) const {
    return {.size_bytes = std::min({size_bytes, length_a, length_b}), .shift_bytes = shift_bytes};
  }

  [[nodiscard]] constexpr std::uint32_t slices_in(std::uint32_t length) const {
    return length < size_bytes ? 0 : ((length - size_bytes) / shift_bytes) + 1;
  }

  // When a running sum moves from one slice to the next, a *chunk* of bytes at the old slice's start leaves the sum. A
  // chunk of the same length enters it, at entering_offset() from that start.
  [[nodiscard]] constexpr std::uint32_t chunk_bytes() const { return std::min(size_bytes, shift_bytes); }
  [[nodiscard]] constexpr std::uint32_t entering_offset() const { return std::max(size_bytes, shift_bytes); }

  [[nodiscard]] constexpr double distance(std::uint32_t sum) const {
    return static_cast<double>(sum) / static_cast<double>(size_bytes);
  }

  bool operator==(const Slicing&) const = default;
};

// The closest slices of the vectors with indexes a and b: the result record of pairs and neighbours.
struct Match {
  double distance;
  std::uint32_t a;
  std::uint32_t b;
  std::uint32_t offset_a;
  std::uint32_t offset_b;

  [[nodiscard]] constexpr Match mirrored() const {
    return {.distance = distance, .a = b, .b = a, .offset_a = offset_b, .offset_b = offset_a};
  }

  // The members' order is the rule for ties.
  auto operator<=>(const Match&) const = default;
};

// A stretch in which the vectors a and b match, and the mean difference over all its bytes.
struct Overlap {
  double distance;
  std::uint32_t a;
  std::uint32_t b;
  std::uint32_t offset_a;
  std::uint32_t offset_b;
  std::uint64_t length;

  bool operator==(const Overlap&) const = default;
};

}  // namespace minima::slices
