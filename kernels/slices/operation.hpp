#pragma once

#include <memory>

#include "core/input.hpp"
#include "core/job.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/scanner.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// These exist where gpu::kBuiltWithCuda holds. They take all the device memory that they will need at once, and
// what they return stays with the thread that made it.

std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);

// Kernels read so far beyond a vector.
inline constexpr std::size_t kPaddingBytes = 8;

// For a search that is not seeded, whose b is on the device already. Only the extents of `resident` are the host's.
std::unique_ptr<Job> start_with_resident_b(const Search& search, const Corpus& resident, Workers& workers);

Tuning tuning_of_card();
std::unique_ptr<Scanner> make_gpu_scanner(const Search& search, const Tuning& tuning, Workers& workers);

}  // namespace minima::slices
