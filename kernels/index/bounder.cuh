#pragma once

#include <memory>

#include "core/index/nearest.hpp"

namespace minima::index {

// A block of the longest vectors must fit an upload's buffer.
inline constexpr std::size_t kMostBytesOnGpu = std::size_t{1} << 20;

// A Bounder for float vectors. It allocates at once all the device memory that it will need.
std::unique_ptr<Bounder> make_gpu_bounder(const Lookup& lookup, const Context& context);

}  // namespace minima::index
