// The methods of plan.hpp on one thread, with the widest vector instructions that the processor has. Each lowers the
// cells of `piece`, which lies within their block, to its best keys.
#pragma once

#include "core/slices/block.hpp"
#include "core/slices/plan.hpp"

namespace minima::slices::simd {

// These two take the pairs of the full size.
void scan_tiles(const Cells& cells, const Block& piece);
void scan_diagonals(const Cells& cells, const Block& piece);

// This takes the pairs that the piece's method leaves.
void scan_direct(const Cells& cells, const PlannedBlock& piece);

}  // namespace minima::slices::simd
