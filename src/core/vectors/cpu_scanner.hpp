#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/vectors/scanner.hpp"
#include "core/vectors/search.hpp"

namespace minima::vectors {

// What a pair costs beyond its dimensions, and how much of that cost one thread gets through in a millisecond.
inline constexpr std::uint32_t kPairOverhead = 24;
inline constexpr double kThreadCostPerMs = 4e7;

// A strip is one block high, and the only tile is all columns, which stay where they are.
Cuts cpu_cuts(const Search& search, std::uint32_t threads);

std::unique_ptr<Scanner> make_cpu_scanner(const Search& search, const Cuts& cuts, Workers& workers);

}  // namespace minima::vectors
