// best_permutation tries every permutation, here called an order. The orders that share all but their last seven items
// form a branch. Both branches and orders are numbered lexicographically.
//
// A device finds only the best branch, and the host searches that one again for the best order. Orders with a common
// prefix share its sum, so each order costs fewer than three additions.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>

#include "core/job.hpp"
#include "core/range.hpp"

namespace minima::permutations {

inline constexpr std::uint32_t kMostItems = 16;  // so a list of items fits 64 bits, and a branch's number 32
inline constexpr std::uint32_t kBranchItems = 7;
inline constexpr std::uint32_t kUnrolledItems = 5;
// No sum of costs up to this size overflows.
inline constexpr double kLargestCost = 1e300;

// The job's whole input.
struct Problem {
  std::uint32_t size = 0;
  bool has_target = false;
  double target = 0;
  std::array<std::array<double, kMostItems>, kMostItems> costs{};  // by position, then item

  // The value to minimize.
  [[nodiscard]] constexpr double score(double total) const { return has_target ? std::abs(total - target) : total; }

  [[nodiscard]] constexpr std::uint32_t branches() const {
    std::uint32_t count = 1;
    for (std::uint32_t factor = size; factor > kBranchItems; --factor) count *= factor;
    return count;
  }
};

// The job's one record. Items count from 0.
struct Order {
  std::array<std::uint8_t, kMostItems> items{};
  double total = 0;

  bool operator==(const Order&) const = default;
};

struct BestBranch {
  double score = std::numeric_limits<double>::infinity();
  std::uint32_t branch = 0;

  friend constexpr bool operator<(const BestBranch& a, const BestBranch& b) {
    return a.score < b.score || (a.score == b.score && a.branch < b.branch);
  }
};

// The items that are left, ascending, in four bits each.
class Items {
 public:
  [[nodiscard]] constexpr std::uint32_t at(std::uint32_t place) const { return (list_ >> (4 * place)) & 15; }

  constexpr std::uint32_t take(std::uint32_t place) {
    const std::uint32_t item = at(place);
    const std::uint64_t before = (std::uint64_t{1} << (4 * place)) - 1;
    list_ = (list_ & before) | ((list_ >> 4) & ~before);
    return item;
  }

 private:
  std::uint64_t list_ = 0xfedcba9876543210;
};

// Calls visit(position, item) for the items that a branch's orders share, and returns the others.
template <class Visit>
constexpr Items walk_to_branch(const Problem& problem, std::uint32_t branch, const Visit& visit) {
  Items left;
  std::uint32_t alike = problem.branches();
  for (std::uint32_t position = 0; position + kBranchItems < problem.size; ++position) {
    alike /= problem.size - position;
    visit(position, left.take(branch / alike));
    branch %= alike;
  }
  return left;
}

using Corner = std::array<std::array<double, kUnrolledItems>, kUnrolledItems>;

// The least score over all ways to assign the corner's items and add their costs to `sum`. The recursion is fully
// unrolled, so that the corner stays in registers.
template <bool HasTarget, std::uint32_t Used = 0, std::uint32_t Position = 0, std::uint32_t Item = 0>
[[gnu::always_inline]] constexpr double least_score(const Corner& corner, double sum, double target, double least) {
  if constexpr (Position == kUnrolledItems) {
    const double score = HasTarget ? std::abs(sum - target) : sum;
    return score < least ? score : least;
  } else if constexpr (Item == kUnrolledItems) {
    return least;
  } else {
    if constexpr (((Used >> Item) & 1) == 0) {
      least = least_score<HasTarget, Used | (1U << Item), Position + 1>(corner, sum + corner[Position][Item], target,
                                                                        least);
    }
    return least_score<HasTarget, Used, Position, Item + 1>(corner, sum, target, least);
  }
}

// The least score of a branch's orders. The problem must have more than kBranchItems items. It also runs on the GPU.
template <bool HasTarget>
constexpr double score_of_branch(const Problem& problem, std::uint32_t branch) {
  static_assert(kBranchItems == kUnrolledItems + 2);
  double shared = 0;
  const Items open = walk_to_branch(
      problem, branch, [&](std::uint32_t position, std::uint32_t item) { shared += problem.costs[position][item]; });

  const std::uint32_t first = problem.size - kBranchItems;
  double least = std::numeric_limits<double>::infinity();
  for (std::uint32_t choice = 0; choice < kBranchItems * (kBranchItems - 1); ++choice) {
    Items left = open;
    double sum = shared + problem.costs[first][left.take(choice / (kBranchItems - 1))];
    sum += problem.costs[first + 1][left.take(choice % (kBranchItems - 1))];
    Corner corner{};
    for (std::uint32_t row = 0; row < kUnrolledItems; ++row) {
      for (std::uint32_t place = 0; place < kUnrolledItems; ++place) {
        corner[row][place] = problem.costs[first + 2 + row][left.at(place)];
      }
    }
    least = least_score<HasTarget>(corner, sum, problem.target, least);
  }
  return least;
}

// Tries, one by one, all orders that keep the first `fixed` items of `start`. The other items of `start` must be
// ascending. With `fixed` = 0 this is the reference implementation.
Order search_plainly(const Problem& problem, Order start, std::uint32_t fixed);

// A device's function that finds the best of at most kMostScanned branches.
using Scan = std::function<BestBranch(Range branches)>;
inline constexpr std::uint32_t kMostScanned = 1 << 24;

std::unique_ptr<Job> start_job(const Problem& problem, Scan scan, std::uint32_t first_scanned);

extern const Operation kOperation;

}  // namespace minima::permutations
