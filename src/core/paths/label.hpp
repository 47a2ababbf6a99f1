// A label is a vertex's best known cost, encoded as an integer. This code also runs on the GPU.
//
// A cheaper cost has a greater label, and infinity has label 0, so fresh zeroed memory is a search's starting state.
// The lowest bit is no part of the cost; the GPU keeps a flag there.
//
// Floating-point addition of a cost never makes a sum smaller, and never reverses the order of two sums. So a vertex's
// least cost, added up from the start, has the same bits in whatever order a method relaxes the arcs.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

namespace minima::paths {

using Label = std::uint64_t;
inline constexpr Label kUnreached = 0;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr std::uint64_t kInfinityBits = 0x7ff0'0000'0000'0000;

constexpr Label label_of(double cost) { return (kInfinityBits - std::bit_cast<std::uint64_t>(cost)) << 1; }
constexpr double cost_of(Label label) { return std::bit_cast<double>(kInfinityBits - (label >> 1)); }

static_assert(label_of(kInfinity) == kUnreached);

}  // namespace minima::paths
