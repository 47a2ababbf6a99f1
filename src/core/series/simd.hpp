// The CPU's loops over samples and pairs, for the best instruction set that it has.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "core/series/filter.hpp"
#include "core/stepwise.hpp"

namespace minima::series {

// These fill `out` at the indexes of the run.
void find_scales(const double* samples, std::uint32_t size, Range run, Scale* out);
void find_distances(const Window& pattern, const double* samples, Options options, Range run, double* out);

double pair_sum(const Join& join, std::uint32_t row, std::uint32_t column);
double pair_distance(const Join& join, std::uint32_t row, std::uint32_t column);

// Columns of a tile side by side. Their arrays are filled up to a multiple of kStripLanes, with weights of NaN.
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
  std::uint32_t fresh;  // so many of the first sums are this row's already
  double* sums;         // of the row before, each in the place of the next column
};

// Moves the sums on to a row, and returns how many pairs are within a ceiling. It lists their columns in the strip, and
// their floors.
std::uint32_t scan_row(bool normalized, const Strip& strip, const StripRow& row, std::uint32_t* columns,
                       double* floors);

// Calls task(run) on all threads, for runs of windows that are each worth a task.
template <class Task>
Steps for_each_run(Workers& workers, std::uint32_t count, std::uint32_t size, Task task) {
  const std::uint32_t per_task = divide_up(1U << 20, size + 16);
  return tasks_in_steps(workers, divide_up(count, per_task), [=](std::size_t number) {
    task(Range{0, count}.part(static_cast<std::uint32_t>(number) * per_task, per_task));
  });
}

}  // namespace minima::series
