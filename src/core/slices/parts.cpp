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

using Wide = Parts::Work;

struct FirstPair {
  std::uint32_t a;
  std::uint32_t b;
};

std::uint32_t first_b(const Search& search, std::uint32_t a) { return search.within_one_corpus ? a + 1 : 0; }

// A pair's work, which is never 0: slice by slice or by running sums, whichever is less.
//
// In a seeded search the work is the product of the lengths. A part with more rows also looks up more items, but it
// indexes fewer, and the two effects cancel. Only a batch job, whose parts share one index, has to count the lookups.
Wide pair_work(const Search& search, std::uint32_t a, std::uint32_t b) {
  if (search.options.seeded) {
    const Wide look_up = search.options.held ? kLookUpBytes / (search.b.size() - first_b(search, a)) : 0;
    return Wide{search.a.length(a)} * (search.b.length(b) + look_up);
  }
  const PairSlices slices(search, Block{}, a, b);
  const Wide slice_work = slices.slicing.size_bytes + kSliceOverheadBytes;
  const Wide step_work = (2 * slices.slicing.chunk_bytes()) + kStepOverheadBytes;
  const std::uint64_t count = slices.slice_pairs();
  return 1 + std::min(count * slice_work, (count * step_work) + (slices.band.size() * slice_work));
}

// Estimates a row's work from about `samples` evenly spaced pairs, since all pairs are too many. Different rows sample
// different columns.
Wide row_work(const Search& search, std::uint32_t a, std::uint32_t samples) {
  const std::uint64_t columns = search.b.size() - first_b(search, a);
  if (columns == 0) return 0;
  const auto stride = divide_up<std::uint64_t>(columns, samples);
  constexpr std::uint64_t kScatter = 2'654'435'761;
  Wide work = 0;
  std::uint64_t count = 0;
  std::optional<std::uint32_t> length;  // of the last column; in many corpora all lengths are equal
  Wide work_at_length = 0;
  for (std::uint64_t column = a * kScatter % stride; column < columns; column += stride, ++count) {
    const std::uint32_t b = first_b(search, a) + static_cast<std::uint32_t>(column);
    if (std::exchange(length, search.b.length(b)) != search.b.length(b)) work_at_length = pair_work(search, a, b);
    work += work_at_length;
  }
  return work * columns / std::max<std::uint64_t>(count, 1);
}

// The part's first pair: the first one whose work starts at or after the part's share. If the row is so small that a
// part has many like it, the cut moves back to the start of the row.
FirstPair start_of(const Search& search, const Parts& parts, std::uint32_t part) {
  const std::uint32_t a = parts.first_row(part);
  if (part == 0 || a == search.a.size()) return {.a = a, .b = 0};
  const Wide row = parts.before_row(a + 1) - parts.before_row(a);
  if (row * kMostRowsForExactCut < parts.before_part(1)) return {.a = a, .b = 0};

  // The row's work was estimated from a sample. The cut keeps its fraction of the row, now measured by the exact work.
  constexpr Wide kSteps = Wide{1} << 24;
  const Wide share = (parts.before_part(part) - parts.before_row(a)) * kSteps / row;
  const Wide wanted = row_work(search, a, kUnbounded) * share / kSteps;
  std::uint32_t b = first_b(search, a);
  for (Wide done = 0; done < wanted; ++b) done += pair_work(search, a, b);
  return {.a = a, .b = b};
}

}  // namespace

Parts parts_of(const Search& search, std::uint32_t count) {
  const std::uint32_t samples = std::max(kSamplesInAll / (search.a.size() + 1), kLeastSamplesPerRow);
  return {search.a.size(), count, [&](std::uint32_t a) { return row_work(search, a, samples); }};
}

std::vector<Block> blocks_of(const Search& search, const Parts& parts, std::uint32_t part) {
  const std::uint32_t columns = search.b.size();
  if (parts.count() == 1) return {{.a = {0, search.a.size()}, .b = {0, columns}}};

  const FirstPair first = start_of(search, parts, part);
  const FirstPair end = start_of(search, parts, part + 1);
  if (first.a == end.a) return {{.a = {first.a, first.a + 1}, .b = {first.b, end.b}}};
  return {{.a = {first.a, first.a + 1}, .b = {first.b, columns}},
          {.a = {first.a + 1, end.a}, .b = {0, columns}},
          {.a = {end.a, end.a + 1}, .b = {0, end.b}}};
}

std::vector<Blocks> pieces_for(const Search& search, Blocks blocks, std::size_t cards) {
  constexpr double kPiecesPerCard = 8;
  if (cards == 1) return {std::move(blocks)};
  double most_pairs = 0;
  for (const Block& block : blocks)
    most_pairs += pairs_in(search, block) / (kPiecesPerCard * static_cast<double>(cards));
  std::vector<Blocks> pieces;
  while (!blocks.empty()) {
    Block block = blocks.back();
    blocks.pop_back();
    const double pairs = pairs_in(search, block);
    if (pairs <= std::max(most_pairs, 1.0)) {
      if (pairs > 0) pieces.push_back({block});
      continue;
    }
    Range& side = block.a.size() >= block.b.size() ? block.a : block.b;
    const Range whole = side;
    side.begin += whole.size() / 2;
    blocks.push_back(block);
    side = {.begin = whole.begin, .end = side.begin};
    blocks.push_back(block);
  }
  return pieces;
}

}  // namespace minima::slices
