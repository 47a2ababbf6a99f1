// These functions run on one thread, with the widest SIMD instructions that the processor has.
#pragma once

#include "core/vectors/float_vector.hpp"
#include "core/vectors/metric.hpp"

namespace minima::vectors {

// The exact sums of two vectors with equally many components.
Sums sums_of(Metric metric, FloatVector a, FloatVector b);

// The greatest absolute value of a component, which is NaN if any is.
double largest_of(FloatVector vector);

}  // namespace minima::vectors
