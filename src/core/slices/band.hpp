// The slice pairs of two vectors form a rectangle: a row for each slice of a, a column for each slice of b. Lags select
// a band of its diagonals. Everything here also runs on the GPU.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/range.hpp"

namespace minima::slices {

// A range of lags, with both ends included. A lag is a difference b - a, of offsets or of slice numbers.
struct Band {
  static constexpr std::int32_t kFarthest = 1 << 30;  // beyond the longest vector

  std::int32_t least = -kFarthest;
  std::int32_t most = kFarthest;

  static constexpr Band from_to(std::int64_t least, std::int64_t most) {
    const auto fit = [](std::int64_t end) {
      return static_cast<std::int32_t>(std::clamp<std::int64_t>(end, -kFarthest, +kFarthest));
    };
    return {.least = fit(least), .most = fit(most)};
  }

  [[nodiscard]] constexpr bool empty() const { return most < least; }
  [[nodiscard]] constexpr bool has_an_end() const { return least > -kFarthest || most < kFarthest; }
  [[nodiscard]] constexpr std::uint32_t size() const {
    return empty() ? 0 : static_cast<std::uint32_t>(std::int64_t{most} - least + 1);
  }

  [[nodiscard]] constexpr bool is_symmetric() const { return least == -most; }

  // With a and b exchanged.
  [[nodiscard]] constexpr Band mirrored() const { return {.least = -most, .most = -least}; }

  [[nodiscard]] constexpr Band within(Band other) const {
    return {.least = std::max(least, other.least), .most = std::min(most, other.most)};
  }

  // Converts a band of byte offsets to a band of slice numbers. An open end stays open.
  [[nodiscard]] constexpr Band in_steps_of(std::int64_t shift) const {
    const auto down = [shift](std::int64_t end) { return end >= 0 ? end / shift : -((shift - 1 - end) / shift); };
    return from_to(least == -kFarthest ? least : -down(-least), most == kFarthest ? most : down(most));
  }

  // The same diagonals, with rows counted from rows.begin and columns from columns.begin.
  [[nodiscard]] constexpr Band counted_from(Range rows, Range columns) const {
    const std::int64_t corner = std::int64_t{columns.begin} - rows.begin;
    return from_to(least - corner, most - corner);
  }

  bool operator==(const Band&) const = default;
};

// The part of a rectangle that lies in a band.
struct Area {
  Range a;
  Range b;
  Band band;  // only the diagonals that cross the rectangle

  constexpr Area(Range rows, Range columns, Band wanted) : a(rows), b(columns), band{.least = 1, .most = 0} {
    if (a.empty() || b.empty()) return;
    band = wanted.within(Band::from_to(std::int64_t{b.begin} - a.end + 1, std::int64_t{b.end} - 1 - a.begin));
  }

  // The rows that have at least one column in the band.
  [[nodiscard]] constexpr Range rows() const {
    if (band.empty()) return {};
    return clip(a, std::int64_t{b.begin} - band.most, std::int64_t{b.end} - band.least);
  }

  [[nodiscard]] constexpr Range columns(std::uint32_t row) const {
    return clip(b, std::int64_t{row} + band.least, std::int64_t{row} + band.most + 1);
  }

  [[nodiscard]] constexpr std::uint64_t slice_pairs() const {
    if (band.empty()) return 0;
    const auto triangle = [](std::int64_t side) { return side > 0 ? side * (side + 1) / 2 : 0; };
    const auto from_diagonal = [&](std::int64_t d) {
      return triangle(b.size() - d) - triangle(b.size() - d - a.size()) - triangle(-d);
    };
    const Band local = band.counted_from(a, b);
    return static_cast<std::uint64_t>(from_diagonal(local.least) - from_diagonal(local.most + 1));
  }

 private:
  static constexpr Range clip(Range range, std::int64_t begin, std::int64_t end) {
    return {.begin = static_cast<std::uint32_t>(std::max<std::int64_t>(range.begin, begin)),
            .end = static_cast<std::uint32_t>(std::min<std::int64_t>(range.end, end))};
  }
};

}  // namespace minima::slices
