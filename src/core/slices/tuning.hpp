// The devices' cost models. docs/performance.md has the measurements behind them.
#pragma once

#include <cstdint>

#include "core/slices/costs.hpp"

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
          .direct_cost = 3,
          .diagonals = {.word_bytes = 8,
                        .group = 32,
                        .step_cost = 4,
                        .idle_steps = 16,
                        .starts_directly = true,
                        .packing_cost = 300},
          .most_packed_words = 1 << 22};
}

constexpr Tuning gpu_tuning(std::uint32_t multiprocessors) {
  return {.step_cost = multiprocessors * kMultiprocessorCostPerMs * kStepMs,
          .max_side = 4096,
          .tile_rows = 8,
          .tile_columns = 256,
          .packing_cost = 128,
          .direct_cost = 40,
          .diagonals = {.word_bytes = 4,
                        .group = 8,
                        .step_cost = 6,
                        .idle_steps = 136,
                        .starts_directly = false,
                        .packing_cost = 2000},
          .most_packed_words = 1 << 25};
}

}  // namespace minima::slices
