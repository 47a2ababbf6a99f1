// Where two vectors match, and for how long. A *stretch* is a maximal sequence of consecutive slice pairs on one lag
// that all count and are within max_distance. It extends from the first pair's start to the last pair's end.
#pragma once

#include <compare>
#include <cstdint>
#include <tuple>
#include <vector>

#include "core/bytes.hpp"
#include "core/slices/search.hpp"
#include "core/steps.hpp"

namespace minima::slices {

struct Stretch {
  std::uint64_t sum;  // over all its bytes
  std::uint32_t length;
  std::uint32_t offset_a;
  std::uint32_t offset_b;
  std::uint32_t link = 0;  // for the choice of overlaps; it takes the place of padding

  // The order in which a pair's stretches are considered as overlaps: longest first, then by sum and offsets.
  auto operator<=>(const Stretch& other) const {
    return std::tuple(other.length, sum, offset_a, offset_b) <=>
           std::tuple(length, other.sum, other.offset_a, other.offset_b);
  }
};

// Stretches in sorted chunks. So a long list is never copied, neither to grow nor to be sorted.
using StretchChunks = std::vector<std::vector<Stretch>>;
inline constexpr std::uint32_t kChunkStretches = 1 << 13;

// One task's share of a pair's lags: every `count`-th lag, starting with the one at index `number`.
struct LagShare {
  std::uint32_t number = 0;
  std::uint32_t count = 1;
};

// Fills `found` with the pair's stretches on the lags of `share`. In a seeded search, only those that hold a seed.
Steps find_stretches(const Search& search, std::uint32_t index_a, std::uint32_t index_b, LagShare share,
                     StretchChunks& found);

}  // namespace minima::slices
