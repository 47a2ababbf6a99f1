#pragma once

#include <cstdint>

#include "core/slices/block.hpp"

namespace minima::slices {

// Lowers the cells to their best keys, one slice pair at a time. With `tiled`, pairs of the full size are left out.
void scan_direct(const Cells& cells, bool tiled, std::uint32_t multiprocessors);

}  // namespace minima::slices
