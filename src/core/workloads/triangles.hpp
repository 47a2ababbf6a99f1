// best_triangle finds the triangle of given points that contains the most others. Equal points merge into one site,
// whose weight is their number. The sites are sorted by x and then y, as if the plane were sheared a little.
//
// For the segment between each two sites, a table holds the total weight of the sites between its ends that lie below
// it, and of those below or on it. A triangle's count then follows from three entries. All constexpr functions here
// also run on the GPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/range.hpp"

namespace minima::triangles {

inline constexpr std::uint32_t kMostPoints = 10'000;
// With this limit, a difference of coordinates fits 32 bits and a sign, and twice a triangle's area fits 63 bits.
inline constexpr std::int32_t kLargestCoordinate = 1 << 30;

// The job's input is the points in the order of their ids.
struct Point {
  std::int32_t x = 0;
  std::int32_t y = 0;
};

// The job's one record, if there is a triangle.
struct Triangle {
  std::array<std::uint32_t, 3> corners{};  // indexes into the input, ascending
  std::int32_t inside = 0;

  bool operator==(const Triangle&) const = default;
};

// Positive if c lies to the left of the line from a to b.
constexpr std::int64_t turn(Point a, Point b, Point c) {
  return ((std::int64_t{b.x} - a.x) * (std::int64_t{c.y} - a.y)) -
         ((std::int64_t{b.y} - a.y) * (std::int64_t{c.x} - a.x));
}

struct Site {
  Point point;
  std::uint16_t weight = 1;
  std::uint16_t first = 0;  // the lowest index among its points; no other one can win a tie
};

struct Counts {
  std::uint16_t below = 0;
  std::uint16_t up_to = 0;  // below or on it
};

// A triangle as one number, of which the greatest wins. The count is in the high bits. The corners are below it,
// inverted so that the smallest indexes win a tie. 0 means no triangle.
using Score = std::uint64_t;
inline constexpr int kCountShift = 48;

// The unit of work is a segment. The segment from site i to site j has the number i * size + j, and is skipped unless i
// < j.
struct Table {
  const Site* sites = nullptr;
  std::uint32_t size = 0;
  Counts* counts = nullptr;

  static constexpr std::size_t entries(std::size_t size) { return (size * (size + 1)) / 2; }

  // The entries of the segments that start at site i, to be indexed by their other end.
  [[nodiscard]] constexpr Counts* row(std::uint32_t i) const { return counts + ((std::size_t{i} * size) - entries(i)); }

  constexpr void fill(std::uint32_t i, std::uint32_t j) const {
    std::uint32_t below = 0;
    std::uint32_t up_to = 0;
    for (std::uint32_t between = i + 1; between < j; ++between) {
      const std::int64_t side = turn(sites[i].point, sites[j].point, sites[between].point);
      below += static_cast<std::uint32_t>(side < 0) * sites[between].weight;
      up_to += static_cast<std::uint32_t>(side <= 0) * sites[between].weight;
    }
    row(i)[j] = {.below = static_cast<std::uint16_t>(below), .up_to = static_cast<std::uint16_t>(up_to)};
  }

  // The greater of `best` and the scores of the triangles i < j < k, for every `stride`th k from `k` on.
  [[nodiscard]] constexpr Score search(std::uint32_t i, std::uint32_t j, std::uint32_t k, std::uint32_t stride,
                                       Score best) const {
    const Counts* const from_i = row(i);
    const Counts* const from_j = row(j);
    const int start_if_above = from_i[j].up_to + sites[i].weight + sites[j].weight - 3;
    const int start_if_below = sites[i].weight - from_i[j].below - 3;
    for (; k < size; k += stride) {
      // The count if j lies above the segment from i to k, and the count if it lies below. Most triangles lose either
      // way, and so need no orientation test.
      const int if_above = start_if_above + from_j[k].up_to - from_i[k].below + sites[k].weight;
      const int if_below = start_if_below + from_i[k].up_to - from_j[k].below + sites[k].weight;
      const auto to_reach = static_cast<int>(best >> kCountShift);
      if (std::max(if_above, if_below) < to_reach) continue;
      const std::int64_t side = turn(sites[i].point, sites[k].point, sites[j].point);
      if (side != 0)
        best = std::max(best, key_of(side > 0 ? if_above : if_below, sites[i].first, sites[j].first, sites[k].first));
    }
    return best;
  }

  static constexpr Score key_of(int inside, Score a, Score b, Score c) {
    const Score least = std::min({a, b, c});
    const Score most = std::max({a, b, c});
    const Score corners = (least << 32) | ((a + b + c - least - most) << 16) | most;
    return (static_cast<Score>(inside) << kCountShift) | (corners ^ ((Score{1} << kCountShift) - 1));
  }
};

std::vector<Site> sites_of(std::span<const Point> points);

// A device's two passes over a range of segments. `search` returns the best score of all its calls so far.
struct Passes {
  std::function<void(Range segments)> fill;
  std::function<Score(Range segments)> search;
  std::uint32_t first_segments = 1;  // the number of segments in a pass's first step
};

std::unique_ptr<Job> start_job(std::uint32_t sites, Passes passes);

extern const Operation kOperation;

}  // namespace minima::triangles
