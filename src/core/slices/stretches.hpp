// Where two vectors match, and for how long. On one lag, a longest run of consecutive slice pairs that count and are
// within max_distance is a *stretch*, from the first one's start to the last one's end.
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

  // The order in which a pair's stretches are taken.
  auto operator<=>(const Stretch& other) const {
    return std::tuple(other.length, sum, offset_a, offset_b) <=>
           std::tuple(length, other.sum, other.offset_a, other.offset_b);
  }
  bool operator==(const Stretch&) const = default;
};

// Of the lags of a pair, every `count`-th from the one with this number on.
struct LagShare {
  std::uint32_t number = 0;
  std::uint32_t count = 1;
};

// Appends the stretches on those lags. In a seeded search, only the ones that hold a seed.
Steps find_stretches(const Search& search, std::uint32_t index_a, std::uint32_t index_b, LagShare share,
                     std::vector<Stretch>& found);

}  // namespace minima::slices
