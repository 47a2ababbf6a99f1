#pragma once

#include <memory>

#include "core/index/nearest.hpp"

namespace minima::index {

// For float vectors. It takes all the device memory that it will need at once.
std::unique_ptr<Bounder> make_gpu_bounder(const Lookup& lookup, const Context& context);

}  // namespace minima::index
