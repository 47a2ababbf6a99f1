#pragma once

#include <memory>
#include <span>

#include "core/input.hpp"
#include "core/job.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/scanner.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// These functions are defined only if gpu::kBuiltWithCuda is true. Each allocates at once all the device memory that it
// will need.

std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);

// Kernels may read this many bytes past the end of a vector.
inline constexpr std::size_t kPaddingBytes = 8;

// Starts a search, not a seeded one, whose b has these copies of its segments on the device already.
std::unique_ptr<Job> start_with_resident_b(const Search& search, std::span<const Bytes> segments, Workers& workers);

Tuning tuning_of_card();
std::unique_ptr<Scanner> make_gpu_scanner(const Search& search, const Tuning& tuning, Workers& workers);

}  // namespace minima::slices
