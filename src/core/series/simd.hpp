// The CPU's loops over samples and pairs, for the best instruction set that it has.
#pragma once

#include <cstdint>

#include "core/series/filter.hpp"
#include "core/stepwise.hpp"

namespace minima::series {

// Both write out[window] for each window in `run`. The scales are those of plain_scale_of().
void find_scales(const double* samples, std::uint32_t size, Range run, Scale* out);
void find_distances(const Window& pattern, const double* samples, Options options, Range run, double* out);

double pair_sum(const Join& join, std::uint32_t row, std::uint32_t column);
double pair_distance(const Join& join, std::uint32_t row, std::uint32_t column);

// Consecutive columns of a patch, as a structure of arrays. The arrays are padded to a multiple of kStripLanes, with
// weights of NaN.
inline constexpr std::uint32_t kStripLanes = 8;
struct Strip {
  const double* x;
  const double* y;
  const double* weights;
  const double* ceilings;
  std::uint32_t count;
};

struct StripRow {
  Terms terms;
  double ceiling;
  double tolerance;
  std::uint32_t fresh;  // this many leading sums already belong to this row, and are not advanced
  double* sums;         // the previous row's sums, shifted so that sums[j] is on the diagonal of column j
};

// Advances the running sums to a row, and returns how many of its pairs are within the row's or the column's ceiling.
// For each such pair it writes the column's index in the strip to `columns`, and the pair's floor to `floors`.
std::uint32_t scan_row(bool normalized, const Strip& strip, const StripRow& row, std::uint32_t* columns,
                       double* floors);

// Advances the running sums in the same way, and lowers least[j] to the floor of the row's pair with column j. It takes
// no ceilings. `least` is padded like the strip's arrays.
void lower_floors(bool normalized, const Strip& strip, const StripRow& row, double* least);

// Splits `count` windows of `size` samples into runs that are each enough work for a task, and calls task(run) for them
// on all threads.
template <class Task>
Steps for_each_run(Workers& workers, std::uint32_t count, std::uint32_t size, Task task) {
  const std::uint32_t per_task = divide_up(1U << 20, size + 16);
  return tasks_in_steps(workers, divide_up(count, per_task), [=](std::size_t number) {
    task(Range{0, count}.piece(static_cast<std::uint32_t>(number) * per_task, per_task));
  });
}

}  // namespace minima::series
