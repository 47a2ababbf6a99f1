#pragma once

#include <cstdint>
#include <memory>

#include "core/input.hpp"
#include "core/job.hpp"
#include "core/vectors/scanner.hpp"
#include "core/vectors/search.hpp"

namespace minima::vectors {

// These functions are defined only if gpu::kBuiltWithCuda is true. Each allocates at once all the device memory that it
// will need.

std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);
Steps warm_up_gpu(Input input, const Context& context);

// Cuts that keep a scanner within `memory_bytes`, if that is possible.
Cuts gpu_cuts(const Search& search, std::uint64_t memory_bytes);

// Which code multiplies the matrices. Our own kernel also stands in where cuBLAS is missing.
enum class Products : std::uint8_t { cublas, own };

std::unique_ptr<Scanner> make_gpu_scanner(const Search& search, const Cuts& cuts, Products products, Workers& workers);

}  // namespace minima::vectors
