// A series prepared for a matrix profile, and the division of its pairs into patches.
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
  std::vector<double> lengths;  // the Euclidean norms of the centered windows, also of those that are flat or have gaps
  bool has_flat = false;

  [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(scales.size()); }
  [[nodiscard]] bool has_gap(std::uint32_t window) const { return std::isnan(scales[window].inverse); }
  [[nodiscard]] bool is_flat(std::size_t window) const { return scales[window].inverse == 0; }
  [[nodiscard]] WindowsView view() const {
    return {.samples = samples.data(), .scales = scales.data(), .terms = terms.data()};
  }
};

// Fills an empty Windows.
Steps prepare_windows(std::span<const double> series, Options options, Workers& workers, Windows& windows);

// The two series of a profile. In a self-join there is no `other`, and `rows` also serves as the columns.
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

// Hands out the patches that hold all pairs to compare, in row-major order. Early rows come first, since they win ties.
class Patches {
 public:
  Steps cut(const Sides& sides, std::uint32_t most_windows);

  [[nodiscard]] std::optional<Patch> next();
  [[nodiscard]] double pairs_handed_out() const { return pairs_; }

  // The parts of patches that lie in a rectangle of pairs.
  [[nodiscard]] std::vector<Patch> within(Range rows, Range columns) const;

 private:
  struct Section {
    Range windows = {};
    double longest = 0;           // the largest norm of its centered windows
    double shortest = kInfinity;  // the smallest, of those without a gap; cut_side() says how flat windows count
    double least = kInfinity;     // the least and the greatest of its samples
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
