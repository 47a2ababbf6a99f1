// These functions run on one thread, with the widest SIMD instructions that the processor has. Their arguments need no
// alignment.
#pragma once

#include "core/bytes.hpp"
#include "core/vectors/metric.hpp"

namespace minima::vectors {

// The exact sums of two vectors of one length.
Sums sums_of(Metric metric, Bytes a, Bytes b);

bool is_finite(Bytes vector);

}  // namespace minima::vectors
