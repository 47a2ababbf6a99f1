// The shapes and limits of each device's methods, and their costs relative to one another.
#pragma once

#include <cstdint>

#include "core/machine.hpp"
#include "core/slices/costs.hpp"

namespace minima::slices {

inline constexpr double kStepMs = 20;

constexpr Tuning cpu_tuning(std::uint32_t threads) {
  return {.step_cost = threads * machine::kSliceCostPerThreadMs * kStepMs,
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
                     .cost_per_ms = threads * machine::kSliceCostPerThreadMs,
                     .sample_cost = 30.0 * threads,
                     .survivor_cost = 25,
                     .match_cost = 1e4 * threads,
                     .offer_cost = 1e4 * threads,
                     .coding_cost = 30,
                     .most_samples = 1 << 14,
                     .most_survivors = 1 << 20,
                     .most_matches = 1 << 17,
                     .joins = Joins::where_cheaper},
          .most_packed_words = 1 << 22};
}

constexpr Tuning gpu_tuning(std::uint32_t multiprocessors, BitProducts bit_products = BitProducts::none) {
  return {.step_cost = multiprocessors * machine::kSliceCostPerMultiprocessorMs * kStepMs,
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
                     .cost_per_ms = multiprocessors * machine::kSliceCostPerMultiprocessorMs,
                     .sample_cost = 100.0 * multiprocessors,
                     .survivor_cost = 35,
                     .match_cost = 2e4 * multiprocessors,
                     .offer_cost = 2e5,
                     .coding_cost = 128,
                     .most_samples = 1 << 17,
                     .most_survivors = 1 << 23,
                     .most_matches = 1 << 17},
          .most_packed_words = 1 << 25};
}

}  // namespace minima::slices
