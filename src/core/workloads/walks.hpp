// walk_range gives the distribution of the number of sites that a random walk visits. After each step of the walk, a
// table holds the probability of each state: a row for each width of the visited range, and an entry for each position
// within it. Each entry is computed from at most three entries of the previous table, in one fixed order. All constexpr
// functions here also run on the GPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/job.hpp"

namespace minima::walks {

inline constexpr std::uint32_t kMostSteps = 10'000;

// The job's whole input. Its records are the probabilities of 1 to steps + 1 sites.
struct RandomWalk {
  std::uint32_t steps = 0;
  double p = 0.5;  // of a step up
};

// The table holds probabilities multiplied by kCertain, and drops entries that even then are below kNegligible. That
// keeps the far tails exact and clear of subnormal numbers, on which processors are slow.
inline constexpr double kCertain = 0x1p1000;
inline constexpr double kNegligible = 0x1p-500;

// The rows lie end to end, from width 1.
constexpr std::size_t row_start(std::size_t width) { return width * (width - 1) / 2; }
constexpr std::size_t table_size(const RandomWalk& walk) { return row_start(walk.steps + 2); }

constexpr double mix(double from_below, double from_above, double p) {
  const double chance = (p * from_below) + ((1 - p) * from_above);
  return chance < kNegligible ? 0 : chance;
}

// One entry of the next table. The two ends of a row are also reached by stepping out of the row that is one narrower,
// which lies just before it in the table.
constexpr double next_chance(const double* table, std::uint32_t width, std::uint32_t place, double p) {
  if (width == 1) return 0;
  const double* const row = table + row_start(width);
  if (place == 0) return mix(0, row[1] + *(row - (width - 1)), p);
  if (place == width - 1) return mix(row[place - 1] + *(row - 1), 0, p);
  return mix(row[place - 1], row[place + 1], p);
}

constexpr double probability_of(const double* table, std::uint32_t width) {
  double sum = 0;
  for (std::uint32_t place = 0; place < width; ++place) sum += table[row_start(width) + place];
  return sum / kCertain;
}

// The unit of progress: roughly how many entries the first `steps` steps write.
constexpr double work_of(double steps) { return steps * steps * steps / 6; }

extern const Operation kOperation;

}  // namespace minima::walks
