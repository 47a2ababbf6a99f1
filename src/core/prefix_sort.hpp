// Orders keys by a 64-bit prefix of each, in a backend, where it must bear a cancel at any time.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/interrupts.hpp"

namespace minima {

// Puts in order a run of the result, which starts at the index `first`. Its numbers have one prefix.
using SettleTies = std::function<void(std::span<std::uint32_t> run, std::uint32_t first)>;

// The prefixes' numbers, from the least prefix to the greatest. Runs of two or more are settled in their order.
std::vector<std::uint32_t> order_by_prefix(std::span<const std::uint64_t> prefixes, const SettleTies& settle,
                                           Interrupts interrupts);

}  // namespace minima
