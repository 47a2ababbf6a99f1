#include "core/neighbors.hpp"

#include <fmt/core.h>

#include "core/error.hpp"

namespace minima {

void check_neighbor_count(std::uint32_t rows, std::uint32_t k) {
  constexpr std::uint64_t kMaxNeighbors = 100'000'000;
  if (std::uint64_t{rows} * k <= kMaxNeighbors) return;
  throw Error(Failure::past_limit,
              fmt::format("{} neighbors for each of {} rows are past the limit of {} in all", k, rows, kMaxNeighbors),
              "Use a smaller k, or search for the pairs within a max_distance.");
}

}  // namespace minima
