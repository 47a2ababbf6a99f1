// One thread, with the widest vector instructions that the processor has. Vectors may lie at any address.
#pragma once

#include "core/bytes.hpp"
#include "core/vectors/metric.hpp"

namespace minima::vectors {

// The exact sums of two vectors of one length.
Sums sums_of(Metric metric, Bytes a, Bytes b);

bool is_finite(Bytes vector);

}  // namespace minima::vectors
