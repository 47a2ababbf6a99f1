#pragma once

namespace minima::bench {

// Fused multiply-adds on registers alone. Where gpu::kBuiltWithCuda holds.
double float64_operations_per_second();

}  // namespace minima::bench
