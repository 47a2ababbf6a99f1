// The devices' cost models. docs/performance.md has the measurements behind them.
#pragma once

#include <cstdint>

#include "core/slices/costs.hpp"

namespace minima::slices {

// How many cost units (see costs.hpp) one CPU thread, and one multiprocessor of a GPU, get through in a millisecond.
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
          .filter = {.max_side = 1 << 18,
                     .cost_per_ms = threads * kThreadCostPerMs,
                     .sample_cost = 30.0 * threads,
                     .survivor_cost = 25,
                     .match_cost = 1e4 * threads,
                     .most_samples = 1 << 14,
                     .most_survivors = 1 << 20,
                     .most_matches = 1 << 17,
                     .joins = Joins::where_cheaper},
          .most_packed_words = 1 << 22};
}

constexpr Tuning gpu_tuning(std::uint32_t multiprocessors, bool bit_products = false) {
  return {.step_cost = multiprocessors * kMultiprocessorCostPerMs * kStepMs,
          .max_side = 4096,
          .tile_rows = 8,
          .tile_columns = 256,
          .packing_cost = 128,
          .direct_cost = 40,
          .bit_products = bit_products,
          .diagonals = {.word_bytes = 4,
                        .group = 8,
                        .step_cost = 6,
                        .idle_steps = 136,
                        .starts_directly = false,
                        .packing_cost = 2000},
          .filter = {.max_side = 1 << 18,
                     .cost_per_ms = multiprocessors * kMultiprocessorCostPerMs,
                     .sample_cost = 100.0 * multiprocessors,
                     .survivor_cost = 80,
                     .match_cost = 2e4 * multiprocessors,
                     .most_samples = 1 << 17,
                     .most_survivors = 1 << 21,
                     .most_matches = 1 << 17},
          .most_packed_words = 1 << 25};
}

}  // namespace minima::slices
