// Sorts keys by a 64-bit prefix of each. It runs in a backend, and so can be cancelled at any time.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/interrupts.hpp"

namespace minima {

// Sorts a run of keys that have equal prefixes. `run` holds the keys' numbers, and starts at index `first` of the
// result.
using SettleTies = std::function<void(std::span<std::uint32_t> run, std::uint32_t first)>;

// Returns the indexes of `prefixes`, sorted by prefix. Calls `settle` for each run of two or more equal prefixes, in
// ascending order.
std::vector<std::uint32_t> order_by_prefix(std::span<const std::uint64_t> prefixes, const SettleTies& settle,
                                           Interrupts interrupts);

}  // namespace minima
