#include "core/slices/parts.hpp"

#include <algorithm>
#include <cstdint>

namespace minima::slices {
namespace {

// Work is counted in integers, so that all machines agree.
__extension__ using Wide = unsigned __int128;

constexpr std::uint32_t kSamplesInAll = 1 << 19;
constexpr std::uint32_t kLeastSamplesPerRow = 4;
constexpr std::uint32_t kSliceOverheadBytes = 32;
constexpr std::uint32_t kStepOverheadBytes = 12;

struct Place {
  std::uint32_t a;
  std::uint32_t b;
};

class Shares {
 public:
  explicit Shares(const Search& search) : search_(&search), before_row_(search.a.size() + 1) {
    const std::uint32_t samples = std::max(kSamplesInAll / (search.a.size() + 1), kLeastSamplesPerRow);
    for (std::uint32_t a = 0; a < search.a.size(); ++a) before_row_[a + 1] = before_row_[a] + row_work(a, samples);
  }

  // The first pair that starts at or after the part's share.
  [[nodiscard]] Place start_of(std::uint32_t part) const {
    const Wide work = before_row_.back() * part / search_->options.parts;
    if (part == 0) return {.a = 0, .b = 0};
    if (work == before_row_.back()) return {.a = search_->a.size(), .b = 0};

    const auto a = static_cast<std::uint32_t>(std::ranges::upper_bound(before_row_, work) - before_row_.begin() - 1);
    // The share of the row's estimate becomes the same share of its exact work.
    constexpr Wide kSteps = Wide{1} << 24;
    const Wide share = (work - before_row_[a]) * kSteps / (before_row_[a + 1] - before_row_[a]);
    const Wide wanted = row_work(a, kUnbounded) * share / kSteps;
    std::uint32_t b = first_b(a);
    for (Wide done = 0; done < wanted; ++b) done += pair_work(a, b);
    return {.a = a, .b = b};
  }

 private:
  [[nodiscard]] std::uint32_t first_b(std::uint32_t a) const { return search_->within_one_corpus ? a + 1 : 0; }

  // Slice by slice or by running sums, whichever is less; never nothing.
  [[nodiscard]] Wide pair_work(std::uint32_t a, std::uint32_t b) const {
    const PairSlices slices(*search_, Block{}, a, b);
    const Wide slice_work = slices.slicing.size_bytes + kSliceOverheadBytes;
    const Wide step_work = (2 * slices.slicing.chunk_bytes()) + kStepOverheadBytes;
    const std::uint64_t count = slices.slice_pairs();
    return 1 + std::min(count * slice_work, (count * step_work) + (slices.band.size() * slice_work));
  }

  // From about this many evenly spaced pairs, since all pairs are too many. Each row looks at other columns.
  [[nodiscard]] Wide row_work(std::uint32_t a, std::uint32_t samples) const {
    const std::uint64_t columns = search_->b.size() - first_b(a);
    if (columns == 0) return 0;
    const auto stride = divide_up<std::uint64_t>(columns, samples);
    constexpr std::uint64_t kScatter = 2'654'435'761;
    Wide work = 0;
    std::uint64_t count = 0;
    for (std::uint64_t column = a * kScatter % stride; column < columns; column += stride, ++count) {
      work += pair_work(a, first_b(a) + static_cast<std::uint32_t>(column));
    }
    return work * columns / std::max<std::uint64_t>(count, 1);
  }

  const Search* search_;
  std::vector<Wide> before_row_;
};

}  // namespace

std::vector<Block> blocks_of_part(const Search& search) {
  const std::uint32_t columns = search.b.size();
  if (search.options.parts == 1) return {{.a = {0, search.a.size()}, .b = {0, columns}}};

  const Shares shares(search);
  const Place first = shares.start_of(search.options.part);
  const Place end = shares.start_of(search.options.part + 1);
  if (first.a == end.a) return {{.a = {first.a, first.a + 1}, .b = {first.b, end.b}}};
  return {{.a = {first.a, first.a + 1}, .b = {first.b, columns}},
          {.a = {first.a + 1, end.a}, .b = {0, columns}},
          {.a = {end.a, end.a + 1}, .b = {0, end.b}}};
}

}  // namespace minima::slices
