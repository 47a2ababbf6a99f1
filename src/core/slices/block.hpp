// A search goes through its pairs of vectors a *block* at a time. A device first finds the least grade of each pair in
// the block, and stores it in that pair's *cell*. It then takes from the cells what the goal asks for. Everything here
// also runs on the GPU.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/range.hpp"
#include "core/slices/band.hpp"
#include "core/slices/search.hpp"
#include "core/slices/slicing.hpp"

namespace minima::slices {

inline constexpr std::uint32_t kUnbounded = std::numeric_limits<std::uint32_t>::max();

// A rectangle of pairs: the vectors `a` against the vectors `b`. A single pair that is too large for one step is cut
// into several blocks. Each of those has a *window*, a range of slice numbers, on either side, and perhaps a band of
// the diagonals in it.
struct Block {
  Range a{};
  Range b{};
  Range window_a{.begin = 0, .end = kUnbounded};
  Range window_b{.begin = 0, .end = kUnbounded};
  Band band{};
  // Restricts the block to the pairs with a vector shorter than the slice size. A filter has handled the others.
  bool only_short = false;

  [[nodiscard]] constexpr Block short_pairs() const { return {.a = a, .b = b, .only_short = true}; }

  [[nodiscard]] constexpr std::uint64_t cells() const { return std::uint64_t{a.size()} * b.size(); }
  [[nodiscard]] constexpr std::uint32_t a_of(std::uint32_t cell) const { return a.begin + (cell / b.size()); }
  [[nodiscard]] constexpr std::uint32_t b_of(std::uint32_t cell) const { return b.begin + (cell % b.size()); }
  [[nodiscard]] constexpr bool has_windows() const { return window_a.end != kUnbounded; }
};

using Blocks = std::vector<Block>;

constexpr Block whole_block(const Search& search) { return {.a = {0, search.a.size()}, .b = {0, search.b.size()}}; }

// A slice pair's sum of differences in the upper 32 bits, and its position in the lower 32. The least grade is the
// closest slice pair with ties already settled, so minima can be taken in any order and offsets need no second pass.
using Grade = std::uint64_t;
inline constexpr Grade kNoGrade = std::numeric_limits<Grade>::max();
inline constexpr std::uint64_t kMaxPositions = std::numeric_limits<std::uint32_t>::max();

constexpr Grade make_grade(std::uint32_t sum, std::uint32_t position) { return (Grade{sum} << 32) | position; }
constexpr std::uint32_t sum_of(Grade grade) { return static_cast<std::uint32_t>(grade >> 32); }
constexpr std::uint32_t position_of(Grade grade) { return static_cast<std::uint32_t>(grade); }

// The slice pairs of two vectors that lie in a block. A slice pair's *position* is its row-major index in the whole
// rectangle, which includes the pairs outside the band.
struct PairSlices : Area {
  Slicing slicing;

  constexpr PairSlices(const Search& search, const Block& block, std::uint32_t index_a, std::uint32_t index_b)
      : Area(block.window_a.below(search.slicing_of(index_a, index_b).slices_in(search.a.length(index_a))),
             block.window_b.below(search.slicing_of(index_a, index_b).slices_in(search.b.length(index_b))),
             search.band.within(block.band)),
        slicing(search.slicing_of(index_a, index_b)) {}

  [[nodiscard]] constexpr std::uint64_t positions() const { return std::uint64_t{a.size()} * b.size(); }
  [[nodiscard]] constexpr std::uint32_t position(std::uint32_t slice_a, std::uint32_t slice_b) const {
    return ((slice_a - a.begin) * b.size()) + (slice_b - b.begin);
  }
  [[nodiscard]] constexpr Match match(std::uint32_t index_a, std::uint32_t index_b, Grade grade) const {
    return {.distance = slicing.distance(sum_of(grade)),
            .a = index_a,
            .b = index_b,
            .offset_a = (a.begin + (position_of(grade) / b.size())) * slicing.shift_bytes,
            .offset_b = (b.begin + (position_of(grade) % b.size())) * slicing.shift_bytes};
  }
};

// The number of pairs of vectors that count in a block; a window gives its fraction of one pair. This is the unit of a
// search's progress.
inline double pairs_in(const Search& search, const Block& block) {
  if (block.a.empty() || block.b.empty()) return 0;
  if (!block.has_windows())
    return static_cast<double>(search.within_one_corpus ? ascending_pairs(block.a, block.b) : block.cells());
  const auto slice_pairs = [&](const Block& part) {
    return static_cast<double>(PairSlices(search, part, block.a.begin, block.b.begin).slice_pairs());
  };
  return slice_pairs(block) / std::max(slice_pairs({}), 1.0);
}

// A block's grades, row by row. A pair with no slice pair left has kNoGrade. Cells of pairs that do not count hold
// nothing of use.
struct Cells {
  Search search;
  Block block;
  Grade* grades = nullptr;

  [[nodiscard]] constexpr Grade& at(std::uint32_t a, std::uint32_t b) const {
    return grades[(std::uint64_t{a - block.a.begin} * block.b.size()) + (b - block.b.begin)];
  }

  // NaN for a pair without a distance, so that no threshold admits it.
  [[nodiscard]] constexpr double distance(std::uint32_t a, std::uint32_t b) const {
    const Grade grade = at(a, b);
    return grade == kNoGrade ? std::numeric_limits<double>::quiet_NaN()
                             : search.slicing_of(a, b).distance(sum_of(grade));
  }

  // `groups` is null, or has a group for each row and then for each column. A pair within one group is no result.
  [[nodiscard]] constexpr bool is_result(std::uint32_t a, std::uint32_t b, const std::uint32_t* groups) const {
    if (groups != nullptr && groups[a - block.a.begin] == groups[block.a.size() + (b - block.b.begin)]) return false;
    return search.counts(a, b) && distance(a, b) <= search.options.max_distance;
  }

  [[nodiscard]] constexpr Match match(std::uint32_t a, std::uint32_t b) const {
    return PairSlices(search, block, a, b).match(a, b, at(a, b));
  }
};

// Where a row starts in the upper triangle of a matrix of `count` rows.
constexpr std::uint64_t triangle_start(std::uint64_t row, std::uint64_t count) {
  return row * ((2 * count) - row - 1) / 2;
}

constexpr std::uint64_t strip_size(Range rows, std::uint32_t count) {
  return triangle_start(rows.end, count) - triangle_start(rows.begin, count);
}

// Some whole rows of the distance matrix's upper triangle. Several blocks fill one strip.
struct Strip {
  Range rows;
  float* distances;

  [[nodiscard]] constexpr float& at(std::uint32_t a, std::uint32_t b, std::uint32_t count) const {
    return distances[strip_size({.begin = rows.begin, .end = a}, count) + (b - a - 1)];
  }

  constexpr void store(const Cells& cells, std::uint32_t a, std::uint32_t b) const {
    if (a < b) at(a, b, cells.search.a.size()) = static_cast<float>(cells.distance(a, b));
  }
};

}  // namespace minima::slices
