// A vertex's best known cost, as an integer. Also runs on the GPU.
//
// A cheaper cost has a greater label, and infinity has label 0, so fresh zeroed memory is a search's starting state.
// The lowest bit is no part of the cost; the GPU keeps a flag there.
//
// Rounded addition never makes a sum smaller, nor swaps the order of two. So the least cost of a vertex, added up from
// the start, is one number, in whatever order a method finds it.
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
