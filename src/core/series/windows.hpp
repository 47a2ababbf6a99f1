// A series made ready for a profile, and the tiles of its work.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/series/filter.hpp"
#include "core/steps.hpp"

namespace minima::series {

struct Windows {
  std::vector<double> samples;  // a gap holds the reading before it, so that running sums pass over it
  std::vector<Scale> scales;
  std::vector<Terms> terms;
  std::vector<double> lengths;  // of the centered windows, gaps or not
  bool has_flat = false;

  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(scales.size()); }
  [[nodiscard]] bool has_gap(std::uint32_t window) const { return std::isnan(scales[window].inverse); }
  [[nodiscard]] WindowsView view() const {
    return {.samples = samples.data(), .scales = scales.data(), .terms = terms.data()};
  }
};

// Fills empty windows.
Steps prepare_windows(std::span<const double> series, Options options, Workers& workers, Windows& windows);

// Both sides of a profile.
struct Sides {
  Options options;
  Windows rows;
  std::optional<Windows> other;

  [[nodiscard]] const Windows& columns() const { return other ? *other : rows; }
  [[nodiscard]] Join join() const {
    return {.rows = rows.view(),
            .columns = columns().view(),
            .size = options.size,
            .normalized = options.normalized,
            .is_self = !other};
  }
};

// The tiles that hold all pairs to compare, row by row. Early rows come first, since they win ties.
class Tiles {
 public:
  Steps cut(const Sides& sides, std::uint32_t most_windows);

  [[nodiscard]] std::optional<Tile> next();
  [[nodiscard]] double pairs_handed_out() const { return pairs_; }

 private:
  struct Section {
    Range windows = {};
    double longest = 0;           // of its windows
    double shortest = kInfinity;  // of those that count
    double least = kInfinity;     // of its samples
    double greatest = -kInfinity;
  };

  static Steps cut_side(const Windows& windows, Options options, std::uint32_t most_windows,
                        std::vector<Section>& sections);
  [[nodiscard]] double tolerance_of(const Section& a, const Section& b) const;

  Join join_{};
  std::vector<Section> rows_;
  std::vector<Section> columns_;
  std::size_t row_ = 0;
  std::size_t column_ = 0;
  double pairs_ = 0;
};

}  // namespace minima::series
