#include "core/slices/parts.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace minima::slices {
namespace {

constexpr std::uint32_t kSamplesInAll = 1 << 17;
constexpr std::uint32_t kLeastSamplesPerRow = 4;
constexpr std::uint32_t kMostRowsForExactCut = 64;
constexpr std::uint32_t kSliceOverheadBytes = 32;
constexpr std::uint32_t kStepOverheadBytes = 12;
// Looking an item up costs as much as walking the seeds that it has in this many bytes of music fingerprints.
constexpr std::uint32_t kLookUpBytes = 1 << 25;

}  // namespace

Parts::Parts(const Search& search) : search_(&search) {
  if (search.options.parts == 1) return;
  const std::uint32_t samples = std::max(kSamplesInAll / (search.a.size() + 1), kLeastSamplesPerRow);
  before_row_.resize(search.a.size() + 1);
  for (std::uint32_t a = 0; a < search.a.size(); ++a) before_row_[a + 1] = before_row_[a] + row_work(a, samples);
}

std::vector<Block> Parts::blocks_of(std::uint32_t part) const {
  const std::uint32_t columns = search_->b.size();
  if (search_->options.parts == 1) return {{.a = {0, search_->a.size()}, .b = {0, columns}}};

  const VectorPair first = start_of(part);
  const VectorPair end = start_of(part + 1);
  if (first.a == end.a) return {{.a = {first.a, first.a + 1}, .b = {first.b, end.b}}};
  return {{.a = {first.a, first.a + 1}, .b = {first.b, columns}},
          {.a = {first.a + 1, end.a}, .b = {0, columns}},
          {.a = {end.a, end.a + 1}, .b = {0, end.b}}};
}

Range Parts::rows_of(std::uint32_t part) const { return {.begin = first_row(part), .end = first_row(part + 1)}; }

Parts::Wide Parts::work_before(std::uint32_t part) const { return before_row_.back() * part / search_->options.parts; }

// The row in which the part's share starts.
std::uint32_t Parts::first_row(std::uint32_t part) const {
  if (part == 0) return 0;
  if (part == search_->options.parts) return search_->a.size();
  return static_cast<std::uint32_t>(std::ranges::upper_bound(before_row_, work_before(part)) - before_row_.begin() - 1);
}

// The part's first pair: the first one whose work starts at or after the part's share. If the row is so small that a
// part has many like it, the cut moves back to the start of the row.
Parts::VectorPair Parts::start_of(std::uint32_t part) const {
  const std::uint32_t a = first_row(part);
  if (part == 0 || a == search_->a.size()) return {.a = a, .b = 0};
  const Wide row = before_row_[a + 1] - before_row_[a];
  if (row * kMostRowsForExactCut < work_before(1)) return {.a = a, .b = 0};

  // The row's work was estimated from a sample. The cut keeps its fraction of the row, now measured by the exact work.
  constexpr Wide kSteps = Wide{1} << 24;
  const Wide share = (work_before(part) - before_row_[a]) * kSteps / row;
  const Wide wanted = row_work(a, kUnbounded) * share / kSteps;
  std::uint32_t b = first_b(a);
  for (Wide done = 0; done < wanted; ++b) done += pair_work(a, b);
  return {.a = a, .b = b};
}

// A pair's work, which is never 0: slice by slice or by running sums, whichever is less.
//
// In a seeded search the work is the product of the lengths. A part with more rows also looks up more items, but it
// indexes fewer, and the two effects cancel. Only a batch job, whose parts share one index, has to count the lookups.
Parts::Wide Parts::pair_work(std::uint32_t a, std::uint32_t b) const {
  if (search_->options.seeded) {
    const Wide look_up = search_->options.held ? kLookUpBytes / (search_->b.size() - first_b(a)) : 0;
    return Wide{search_->a.length(a)} * (search_->b.length(b) + look_up);
  }
  const PairSlices slices(*search_, Block{}, a, b);
  const Wide slice_work = slices.slicing.size_bytes + kSliceOverheadBytes;
  const Wide step_work = (2 * slices.slicing.chunk_bytes()) + kStepOverheadBytes;
  const std::uint64_t count = slices.slice_pairs();
  return 1 + std::min(count * slice_work, (count * step_work) + (slices.band.size() * slice_work));
}

// Estimates a row's work from about `samples` evenly spaced pairs, since all pairs are too many. Different rows sample
// different columns.
Parts::Wide Parts::row_work(std::uint32_t a, std::uint32_t samples) const {
  const std::uint64_t columns = search_->b.size() - first_b(a);
  if (columns == 0) return 0;
  const auto stride = divide_up<std::uint64_t>(columns, samples);
  constexpr std::uint64_t kScatter = 2'654'435'761;
  Wide work = 0;
  std::uint64_t count = 0;
  std::optional<std::uint32_t> length;  // of the last column; in many corpora all lengths are equal
  Wide work_at_length = 0;
  for (std::uint64_t column = a * kScatter % stride; column < columns; column += stride, ++count) {
    const std::uint32_t b = first_b(a) + static_cast<std::uint32_t>(column);
    if (std::exchange(length, search_->b.length(b)) != search_->b.length(b)) work_at_length = pair_work(a, b);
    work += work_at_length;
  }
  return work * columns / std::max<std::uint64_t>(count, 1);
}

}  // namespace minima::slices
