#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/vectors/scanner.hpp"
#include "core/vectors/search.hpp"

namespace minima::vectors {

// A pair costs its dimensions plus kPairOverhead.
inline constexpr std::uint32_t kPairOverhead = 24;

// On the CPU a strip is one block high. A single slab has all columns, since they are read in place.
Cuts cpu_cuts(const Search& search, std::uint32_t threads);

std::unique_ptr<Scanner> make_cpu_scanner(const Search& search, const Cuts& cuts, Workers& workers);

}  // namespace minima::vectors
