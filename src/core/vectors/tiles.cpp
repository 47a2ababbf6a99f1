// Scores as a matrix product in float32. A tile has two SIMD registers of rows, and broadcasts a component of each of
// its columns to all lanes, so every lane ends with a whole score. Speed is limited by the throughput of multiply-adds.
// The scores go through the filter straight away and are never stored as a matrix, which is why this does not call a
// BLAS.
#include "core/vectors/tiles.hpp"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <type_traits>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/vectors/tiles.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minima::vectors::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kPanelRows / 2>;
using Doubles = hn::ScalableTag<double>;

constexpr std::size_t kLanes = hn::MaxLanes(Floats());
constexpr std::size_t kTileRows = 2 * kLanes;
// The sums take most of the SIMD registers, and leave a few for operands. AVX-512 has 32 registers, and other
// instruction sets may have only 16.
constexpr std::size_t kTileColumns = kLanes == 16 ? kColumnGroup : kColumnGroup / 2;

// The sum of (x * scale - center)^2.
template <class T>
HWY_INLINE double squares_of(std::span<const T> x, double scale, const double* center) {
  const Doubles tag;
  const std::size_t lanes = hn::Lanes(tag);
  const auto add = [&](hn::Vec<Doubles> sums, std::size_t i) HWY_ATTR {
    auto y = hn::Set(tag, scale);
    if constexpr (std::is_same_v<T, float>) {
      y = hn::Mul(hn::PromoteTo(tag, hn::LoadU(hn::Rebind<float, Doubles>(), &x[i])), y);
    } else {
      y = hn::Mul(hn::LoadU(tag, &x[i]), y);
    }
    if (center != nullptr) y = hn::Sub(y, hn::LoadU(tag, center + i));
    return hn::MulAdd(y, y, sums);
  };
  auto even = hn::Zero(tag);
  auto odd = even;
  std::size_t i = 0;
  for (; i + (2 * lanes) <= x.size(); i += 2 * lanes) {
    even = add(even, i);
    odd = add(odd, i + lanes);
  }
  double sum = hn::GetLane(hn::SumOfLanes(tag, hn::Add(even, odd)));
  for (; i < x.size(); ++i) {
    const double y = (x[i] * scale) - (center != nullptr ? center[i] : 0.0);
    sum += y * y;
  }
  return sum;
}

template <class T>
Terms prepare(const Preparation& preparation, std::span<const T> x, float* HWY_RESTRICT stored) {
  const Filter& filter = preparation.filter;
  const Metric metric = preparation.search->options.metric;
  if (metric == Metric::l1) {
    double error = 0;  // NOLINT(misc-const-correctness): for double it changes
    if constexpr (std::is_same_v<T, float>) {
      std::ranges::copy(x, stored);
    } else {
      for (std::size_t i = 0; i < x.size(); ++i) error += std::abs(x[i] - (stored[i] = Filter::rounded(x[i])));
    }
    return filter.l1_terms(error);
  }
  const double* const center = preparation.center.data();
  const double scale = metric == Metric::cosine ? filter.scale(squares_of(x, 1, nullptr)) : 1;
  const double squares = squares_of(x, scale, center);
  const double magnification = Filter::magnification(squares);
  for (std::size_t i = 0; i < x.size(); ++i)
    stored[i] = static_cast<float>(((x[i] * scale) - center[i]) * magnification);
  return filter.terms(squares);
}

Terms prepare(const Preparation& preparation, FloatVector vector, float* stored) {
  return vector.element == Element::float64 ? prepare(preparation, records_in<double>(vector.bytes), stored)
                                            : prepare(preparation, records_in<float>(vector.bytes), stored);
}

using Scores = std::array<std::array<float, kTileRows>, kTileColumns>;

template <bool L1>
HWY_NOINLINE void score_tile(std::span<const PanelComponents> rows, std::size_t first_row, const float* columns,
                             Scores& scores) {
  const Floats tag;
  hn::Vec<Floats> sums[kTileColumns][2];  // NOLINT(*-avoid-c-arrays): g++ keeps only these in registers
#pragma GCC unroll 12
  for (auto& column : sums) column[0] = column[1] = hn::Zero(tag);

  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto low = hn::Load(tag, &rows[i].of[first_row]);
    const auto high = hn::Load(tag, &rows[i].of[first_row + kLanes]);
#pragma GCC unroll 12
    for (std::size_t column = 0; column < kTileColumns; ++column) {
      const auto b = hn::Set(tag, columns[(column * rows.size()) + i]);
      auto& sum = sums[column];
      sum[0] = L1 ? hn::Sub(sum[0], hn::Abs(hn::Sub(low, b))) : hn::MulAdd(low, b, sum[0]);
      sum[1] = L1 ? hn::Sub(sum[1], hn::Abs(hn::Sub(high, b))) : hn::MulAdd(high, b, sum[1]);
    }
  }
#pragma GCC unroll 12
  for (std::size_t column = 0; column < kTileColumns; ++column) {
    hn::StoreU(sums[column][0], tag, scores[column].data());
    hn::StoreU(sums[column][1], tag, scores[column].data() + kLanes);
  }
}

// Prepared columns, one after another, padded with zeros to a whole tile.
struct Columns {
  std::vector<std::uint32_t> vectors;
  std::vector<Terms> terms;
  std::vector<float> stored;

  Columns(const Preparation& preparation, Range range) {
    constexpr std::size_t kMostPrefetchedBytes = 2048;
    constexpr std::size_t kAhead = 3;
    const Search& search = *preparation.search;
    for (std::uint32_t column = range.begin; column < range.end; ++column) vectors.push_back(search.vector_in(column));
    for (const std::uint32_t b : vectors) hwy::Prefetch(&search.b.extents[b]);
    stored.resize(round_up(vectors.size(), kTileColumns) * search.dimensions);
    for (std::size_t i = 0; i < vectors.size(); ++i) {
      const Bytes next = search.b.vector(vectors[std::min(i + kAhead, vectors.size() - 1)]);
      for (std::size_t at = 0; at < std::min(next.size(), kMostPrefetchedBytes); at += 64) hwy::Prefetch(&next[at]);
      terms.push_back(prepare(preparation, search.vector_b(vectors[i]), &stored[i * search.dimensions]));
    }
  }
};

// kTileRows rows of one panel, against all the columns.
class TileRows {
 public:
  HWY_INLINE TileRows(const Preparation& preparation, const Panels& panels, std::uint32_t first)
      : search_(preparation.search),
        filter_(preparation.filter),
        first_(panels.rows.begin + first),
        lane_(first % kPanelRows),
        components_(
            panels.components.subspan(std::size_t{first / kPanelRows} * search_->dimensions, search_->dimensions)),
        terms_(&panels.terms[first / kPanelRows]) {
    for (std::size_t row = 0; row < kTileRows; ++row) refresh(row);
  }

  HWY_INLINE void scan(const Columns& columns, const Offer& offer) {
    Scores scores;  // NOLINT(cppcoreguidelines-pro-type-member-init): stored to at once
    for (std::size_t first = 0; first < columns.vectors.size(); first += kTileColumns) {
      const auto score = search_->options.metric == Metric::l1 ? score_tile<true> : score_tile<false>;
      score(components_, lane_, &columns.stored[first * search_->dimensions], scores);
      for (std::size_t i = first; i < std::min(first + kTileColumns, columns.vectors.size()); ++i) {
        sift(columns.vectors[i], columns.terms[i], scores[i - first], offer);
      }
    }
  }

 private:
  HWY_INLINE void refresh(std::size_t row) {
    limits_[row] = terms_->limit[lane_ + row].load(std::memory_order_relaxed);
  }

  HWY_INLINE void sift(std::uint32_t b, Terms column, const std::array<float, kTileRows>& scores, const Offer& offer) {
    const auto passes = [&](std::size_t row) HWY_ATTR {
      const Terms own{.base = terms_->base[lane_ + row], .weight = terms_->weight[lane_ + row]};
      return filter_.key(own, column, scores[row]) <= limits_[row];
    };
    std::int64_t passing = 0;
#pragma GCC unroll 1  // so that the loop is vectorised
    for (std::size_t row = 0; row < kTileRows; ++row) passing += passes(row) ? 1 : 0;
    for (std::uint32_t row = 0; passing > 0 && row < kTileRows; ++row) {
      if (!passes(row) || !search_->counts(first_ + row, b)) continue;
      offer(first_ + row, b);
      refresh(row);
    }
  }

  const Search* search_;
  Filter filter_;
  std::uint32_t first_;
  std::size_t lane_;
  std::span<const PanelComponents> components_;
  const PanelTerms* terms_;
  std::array<double, kTileRows> limits_{};
};

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage)
void pack(const Preparation& preparation, const Panels& panels) {
  const Search& search = *preparation.search;
  std::vector<float> stored(search.dimensions);
  for (std::uint32_t i = 0; i < round_up(panels.rows.size(), kPanelRows); ++i) {
    const bool real = i < panels.rows.size();  // padding repeats the last row, with a limit that no key passes
    const Terms own = real ? prepare(preparation, search.vector_a(panels.rows.begin + i), stored.data()) : Terms{};
    const std::size_t panel = i / kPanelRows;
    const std::size_t lane = i % kPanelRows;
    for (std::size_t d = 0; d < stored.size(); ++d) panels.components[(panel * stored.size()) + d].of[lane] = stored[d];
    PanelTerms& terms = panels.terms[panel];
    terms.base[lane] = own.base;
    terms.weight[lane] = own.weight;
    terms.limit[lane].store(
        real ? preparation.filter.limit(search.options.max_distance) : -std::numeric_limits<double>::infinity(),
        std::memory_order_relaxed);
  }
}

void scan(const Preparation& preparation, const Panels& panels, Range range, const Offer& offer) {
  const Columns columns(preparation, range);
  for (std::uint32_t first = 0; first < panels.rows.size(); first += kTileRows) {
    TileRows(preparation, panels, first).scan(columns, offer);
  }
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace minima::vectors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::vectors {

HWY_EXPORT(pack);
HWY_EXPORT(scan);

void pack_panels(const Preparation& preparation, const Panels& panels) {
  HWY_DYNAMIC_DISPATCH(pack)(preparation, panels);
}

void filter_pairs(const Preparation& preparation, const Panels& panels, Range columns, const Offer& offer) {
  HWY_DYNAMIC_DISPATCH(scan)(preparation, panels, columns, offer);
}

}  // namespace minima::vectors
#endif
