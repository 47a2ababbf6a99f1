// The devices' cost models. docs/performance.md has the measurements behind them.
#pragma once

#include <cstdint>

#include "core/slices/plan.hpp"

namespace minima::slices {

// Costs that one CPU thread, and one multiprocessor of a GPU, get through in a millisecond.
inline constexpr double kThreadCostPerMs = 1.5e8;
inline constexpr double kMultiprocessorCostPerMs = 5e8;
inline constexpr double kStepMs = 20;

constexpr Tuning cpu_tuning(std::uint32_t threads) {
  return {.step_cost = threads * kThreadCostPerMs * kStepMs,
          .max_side = 2048,
          .tile_rows = 4,
          .tile_columns = 16,
          .packing_cost = 8,
          .direct_cost = 3};
}

constexpr Tuning gpu_tuning(std::uint32_t multiprocessors) {
  return {.step_cost = multiprocessors * kMultiprocessorCostPerMs * kStepMs,
          .max_side = 4096,
          .tile_rows = 8,
          .tile_columns = 256,
          .packing_cost = 128,
          .direct_cost = 40};
}

}  // namespace minima::slices
