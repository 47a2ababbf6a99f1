#include "core/series/pairs_left.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <tuple>
#include <utility>

#include "core/series/simd.hpp"
#include "core/stepwise.hpp"

namespace minima::series {
namespace {

constexpr Match kNoPair{.start = kNoWindow, .nearest = kNoWindow, .distance = kInfinity};
constexpr std::uint32_t kColumnsPerTask = 1024;

auto rank_of(const Match& pair) { return std::tuple(pair.distance, pair.start, pair.nearest); }

// A side of a quarter of the root keeps the bounds within 64 bytes a window. Starting a cell's running sums takes
// `size` operations for each row and column, so large windows get larger cells.
std::uint32_t block_side_for(std::uint32_t windows, std::uint32_t size) {
  return round_up(std::max({static_cast<std::uint32_t>(std::sqrt(windows)) / 4, std::min(size / 4, 256U), 1U}),
                  kStripLanes);
}

}  // namespace

PairsLeft::PairsLeft(const Sides& sides, Workers& workers)
    : sides_(&sides),
      workers_(&workers),
      join_(sides.join()),
      side_(block_side_for(sides.rows.count(), join_.size)),
      dropped_(sides.rows.count()) {}

void PairsLeft::drop(Range windows) {
  std::fill(dropped_.begin() + windows.begin, dropped_.begin() + windows.end, true);
  for (std::size_t i = windows.begin / side_; i < blocks_.size() && i * side_ < windows.end; ++i)
    blocks_[i].left = trimmed(blocks_[i].left);
}

Range PairsLeft::trimmed(Range windows) const {
  while (!windows.empty() && !has(windows.begin)) ++windows.begin;
  while (!windows.empty() && !has(windows.end - 1)) --windows.end;
  return windows;
}

// Such a window is left out of the running sums. Its distances take no arithmetic.
bool PairsLeft::is_flat(std::uint32_t window) const { return join_.normalized && sides_->rows.is_flat(window); }

Steps PairsLeft::prepare() {
  co_await patches_.cut(*sides_, 4 * std::max(kColumnsPerTask, join_.size));
  co_await in_weighed_steps(divide_up(sides_->rows.count(), side_), [&](std::size_t i) {
    Block& added = blocks_.emplace_back(Block{.left = trimmed(block(static_cast<std::uint32_t>(i)))});
    for (std::uint32_t window = added.left.begin; window < added.left.end; ++window) added.has_flat |= is_flat(window);
    return side_;
  });
}

// Runs the sums over a patch. After each row it calls after_row(row, is_last, least). least[j] is the least floor of
// column j with the rows so far, or since after_row() last raised it. Dropped windows have no floors.
template <class AfterRow>
Steps PairsLeft::sweep(Patch patch, AfterRow after_row) const {
  constexpr double kLeftOut = std::numeric_limits<double>::quiet_NaN();
  const Range rows = trimmed(patch.rows);
  const Range columns = patch.columns;
  if (rows.empty()) co_return;
  const std::size_t padded = round_up(columns.size(), kStripLanes);
  std::vector<double> arrays((5 * padded) + rows.size() + kStripLanes);
  void* start = arrays.data();
  std::size_t room = arrays.size() * sizeof(double);
  auto* const x = static_cast<double*>(std::align(kStripLanes * sizeof(double), sizeof(double), start, room));
  double* const y = x + padded;
  double* const weights = y + padded;
  double* const least = weights + padded;
  double* const top = least + padded + rows.size();  // each row's sums begin one index before those of the row above
  std::fill_n(weights, padded, kLeftOut);
  std::fill_n(least, padded, kInfinity);
  std::size_t work = 0;
  const auto ends_step = [&](std::size_t more) {
    return (work += more) > 16 * kItemsPerStep && std::exchange(work, 0) > 0;
  };
  for (std::uint32_t i = 0; i < columns.size(); ++i) {
    const Terms& terms = join_.columns.terms[columns.begin + i];
    x[i] = terms.x;
    y[i] = terms.y;
    if (!dropped_[columns.begin + i]) weights[i] = terms.weight;
    top[i] = pair_sum(join_, rows.begin, columns.begin + i);
    if (ends_step(join_.size)) co_await next_step();
  }
  const Strip strip{.x = x, .y = y, .weights = weights, .ceilings = nullptr, .count = columns.size()};
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    StripRow own{.terms = join_.rows.terms[row],
                 .ceiling = 0,
                 .tolerance = patch.tolerance,
                 .fresh = row == rows.begin ? columns.size() : 1,
                 .sums = top - (row - rows.begin)};
    if (dropped_[row]) own.terms.weight = kLeftOut;
    own.sums[0] = pair_sum(join_, row, columns.begin);
    lower_floors(join_.normalized, strip, own, least);
    after_row(row, row + 1 == rows.end, std::span(least, columns.size()));
    if (ends_step(join_.size + columns.size())) co_await next_step();
  }
}

// Takes some blocks together, so that starting the running sums costs little beside the rest.
Steps PairsLeft::find_bounds(Range blocks) {
  for (std::uint32_t own = blocks.begin; own < blocks.end; ++own) {
    for (std::size_t other = own; other < blocks_.size(); ++other) {
      const double to_flat = blocks_[own].has_flat == blocks_[other].has_flat ? 0 : std::sqrt(join_.size);
      blocks_[own].bounds.push_back(blocks_[own].has_flat || blocks_[other].has_flat ? to_flat : kInfinity);
    }
    blocks_[own].bounds.shrink_to_fit();
  }
  const Range rows{.begin = block(blocks.begin).begin, .end = block(blocks.end - 1).end};
  const Range columns{.begin = rows.begin, .end = sides_->rows.count()};
  const std::uint32_t per_task = round_up(std::max(kColumnsPerTask, 2 * rows.size()), side_);
  co_await in_parallel(*workers_, divide_up(columns.size(), per_task), [&](std::size_t task) {
    return bound_cells(rows, columns.piece(columns.begin + (static_cast<std::uint32_t>(task) * per_task), per_task));
  });
}

Steps PairsLeft::bound_cells(Range rows, Range columns) {
  const double squared_per_estimate = join_.normalized ? 2.0 * join_.size : 1;
  for (const Patch& patch : patches_.within(rows, trimmed(columns))) {
    const auto after_row = [&](std::uint32_t row, bool is_last, std::span<double> least) {
      if (!is_last && (row + 1) % side_ != 0) return;
      const std::uint32_t own = row / side_;
      for (std::uint32_t other = std::max(patch.columns.begin / side_, own); other * side_ < patch.columns.end;
           ++other) {
        const std::uint32_t first = std::max(other * side_, patch.columns.begin);
        const double floor = std::ranges::min(
            least.subspan(first - patch.columns.begin, std::min(block(other).end, patch.columns.end) - first));
        double& bound = blocks_[own].bounds[other - own];
        bound = std::min(bound, std::sqrt(std::max(floor, 0.0) * squared_per_estimate));
      }
      std::ranges::fill(least, kInfinity);
    };
    co_await sweep(patch, after_row);
  }
}

// Finds the closest pair of a cell.
Steps PairsLeft::look_into(Range rows, Range columns, Match& closest) const {
  closest = kNoPair;
  const auto offer = [&](std::uint32_t row, std::uint32_t column) {
    if (rank_of(closest) < std::tuple(0.0, row, column)) return;
    const Match pair{.start = row, .nearest = column, .distance = pair_distance(join_, row, column)};
    if (rank_of(pair) < rank_of(closest)) closest = pair;
  };
  const bool has_flat = blocks_[rows.begin / side_].has_flat || blocks_[columns.begin / side_].has_flat;
  for (std::uint32_t row = rows.begin; has_flat && row < rows.end && closest.distance > 0; ++row) {
    for (std::uint32_t column = columns.begin; column < columns.end && has(row); ++column) {
      if ((is_flat(row) || is_flat(column)) && has(column) && join_.compares(row, column)) offer(row, column);
    }
  }

  std::vector<Candidate> candidates;
  double ceiling = std::numeric_limits<double>::max();
  for (const Patch& patch : patches_.within(rows, columns)) {
    const auto after_row = [&](std::uint32_t row, bool /*is_last*/, std::span<double> floors) {
      for (std::uint32_t i = 0; i < floors.size(); ++i) {
        const double floor = std::exchange(floors[i], kInfinity);
        if (floor > ceiling || !join_.compares(row, patch.columns.begin + i)) continue;
        candidates.push_back({.row = row, .column = patch.columns.begin + i, .floor = floor});
        ceiling = std::min(ceiling, floor + (2 * patch.tolerance));
      }
    };
    co_await sweep(patch, after_row);
  }
  std::erase_if(candidates, [&](const Candidate& pair) { return pair.floor > ceiling; });
  co_await in_weighed_steps(candidates.size(), [&](std::size_t i) {
    offer(candidates[i].row, candidates[i].column);
    return join_.size / 2;
  });
}

Steps PairsLeft::find_nearby(std::uint32_t window, double least, std::optional<Nearest>& found) const {
  constexpr std::uint32_t kShortSeries = 128;  // in windows
  constexpr std::uint32_t kLongestPeriod = 1024;
  const std::uint32_t count = sides_->rows.count();
  if (least > 0 && count > kShortSeries) co_return;
  const std::uint32_t first = std::min(window + exclusion_for(join_.size) + 1, count);
  const Range columns = Range{first, count}.piece(first, kLongestPeriod);
  Nearest best;
  co_await in_weighed_steps(columns.size(), [&](std::size_t i) -> std::size_t {
    const std::uint32_t column = columns.begin + static_cast<std::uint32_t>(i);
    if (best.distance == 0 || !has(column)) return 0;
    const Nearest other{.distance = pair_distance(join_, window, column), .window = column};
    if (other.beats(best)) best = other;
    return join_.size / 2;
  });
  if (best.distance == 0 || columns.end == count) found = best;
}

// Looks into the block's cells in the order of their bounds, until none can hold a better pair.
Steps PairsLeft::find_closest(std::uint32_t window, Match& closest) {
  if (blocks_.empty()) co_await prepare();
  const std::uint32_t own = window / side_;
  if (blocks_[own].bounds.empty()) {
    const std::uint32_t together = divide_up(2 * join_.size, side_);
    co_await find_bounds(
        Range{0, static_cast<std::uint32_t>(blocks_.size())}.piece(own / together * together, together));
  }
  const Range rows = blocks_[own].left;
  std::vector<double>& bounds = blocks_[own].bounds;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (blocks_[own + i].left.empty()) bounds[i] = kInfinity;
  }
  closest = kNoPair;
  std::vector<std::pair<double*, double>> seen;  // the cells that were looked into, whose bounds are infinite meanwhile
  while (true) {
    const auto least = std::ranges::min_element(bounds);
    const Range columns = blocks_[own + static_cast<std::size_t>(least - bounds.begin())].left;
    if (*least == kInfinity || rank_of(closest) < std::tuple(*least, rows.begin, columns.begin)) break;
    Match found = kNoPair;
    co_await look_into(rows, columns, found);
    if (rank_of(found) < rank_of(closest)) closest = found;
    seen.emplace_back(&*least, found.distance);
    *least = kInfinity;
    co_await next_step();
  }
  for (const auto& [bound, distance] : seen) *bound = distance;
}

}  // namespace minima::series
