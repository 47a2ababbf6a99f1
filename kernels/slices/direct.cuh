#pragma once

#include <cstdint>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"

namespace minima::slices {

// Lowers the cells to their best grades, one slice pair at a time. It takes the pairs that work.method leaves over.
void scan_direct(const Cells& cells, const Work& work, std::uint32_t multiprocessors);

}  // namespace minima::slices
