#pragma once

#include "core/slices/block.hpp"
#include "core/slices/plan.hpp"

namespace minima::slices {

// Lowers the cells of `piece`, which lies within their block, to its best keys. One thread, with the widest
// vector instructions that the processor has.
void scan_with_simd(const Cells& cells, const PlannedBlock& piece);

}  // namespace minima::slices
