#include "core/series/windows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/series/simd.hpp"
#include "core/stepwise.hpp"

namespace minima::series {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
// The largest ratio between the scales of windows in one section. The tolerance grows with its square.
constexpr double kMostSpread = 256;

Terms terms_of(const Windows& windows, std::uint32_t window, Options options) {
  const bool is_out = windows.has_gap(window) || (options.normalized && windows.is_flat(window));
  Terms terms{.x = 0, .y = 0, .weight = is_out ? kNan : 0};
  if (options.normalized && !is_out) terms.weight = 1 / windows.lengths[window];
  if (window == 0) return terms;
  const Window before = windows.view().at(window - 1);
  const Window own = windows.view().at(window);
  const std::size_t last = options.size - 1;
  terms.x = options.normalized ? (own.samples[last] - before.samples[0]) / 2 : before.samples[0];
  terms.y = options.normalized ? own.centered(last) + before.centered(0) : own.samples[last];
  return terms;
}

// Fills the scales and lengths of a run of windows, and marks those with a gap.
void measure(std::span<const double> series, std::uint32_t size, Range run, Windows& windows) {
  find_scales(windows.samples.data(), size, run, windows.scales.data());
  const double root = std::sqrt(size);
  std::size_t clear_from = 0;  // the first window after the latest gap
  for (std::size_t i = run.begin; i < std::size_t{run.end} + size - 1; ++i) {
    if (std::isnan(series[i])) clear_from = i + 1;
    if (i + 1 < std::size_t{run.begin} + size) continue;
    const std::size_t window = i + 1 - size;
    double& inverse = windows.scales[window].inverse;
    windows.lengths[window] = inverse == 0 ? 0 : root / inverse;
    if (differs_by_rounding(windows.view().at(static_cast<std::uint32_t>(window)), size)) inverse = 0;
    if (window < clear_from) inverse = kNan;
  }
}

}  // namespace

Steps prepare_windows(std::span<const double> series, Options options, Workers& workers, Windows& windows) {
  const std::uint32_t size = options.size;
  const auto count = static_cast<std::uint32_t>(series.size() - size + 1);
  const auto first_reading = std::ranges::find_if_not(series, [](double sample) { return std::isnan(sample); });
  double last = first_reading != series.end() ? *first_reading : 0;
  windows.samples.reserve(series.size());
  co_await in_steps(series.size(),
                    [&](std::size_t i) { windows.samples.push_back(last = std::isnan(series[i]) ? last : series[i]); });

  co_await grow_in_steps(windows.scales, count);
  co_await grow_in_steps(windows.lengths, count);
  co_await grow_in_steps(windows.terms, count);
  co_await for_each_run(workers, count, size, [&](Range run) { measure(series, size, run, windows); });
  co_await in_steps(count, [&](std::size_t window) { windows.has_flat |= windows.is_flat(window); });
  co_await for_each_run(workers, count, 0, [&](Range run) {
    for (std::uint32_t window = run.begin; window < run.end; ++window)
      windows.terms[window] = terms_of(windows, window, options);
  });
}

// Cuts a series into sections. A section ends at `most_windows`, or before its largest scale would be over kMostSpread
// times its smallest norm. With normalizing, the largest scale is the largest norm, and no flat window is the smallest.
// Without, it comes from the range of the samples, and a flat window counts as having the series' least nonzero norm.
Steps Patches::cut_side(const Windows& windows, Options options, std::uint32_t most_windows,
                        std::vector<Section>& sections) {
  double flat_length = kInfinity;
  co_await in_steps(options.normalized ? 0 : windows.count(), [&](std::size_t i) {
    if (windows.lengths[i] > 0) flat_length = std::min(flat_length, windows.lengths[i]);
  });
  const auto take_in = [&](Section section, std::uint32_t window) {
    const std::size_t first = section.windows.empty() ? window : window + options.size - 1;
    const auto [least, greatest] =
        std::ranges::minmax(std::span(windows.samples).first(window + options.size).subspan(first));
    const double length = windows.lengths[window];
    const bool is_flat = options.normalized ? windows.is_flat(window) : length == 0;
    section.windows.end = window + 1;
    section.longest = std::max(section.longest, length);
    if (!windows.has_gap(window)) section.shortest = std::min(section.shortest, is_flat ? flat_length : length);
    section.least = std::min(section.least, least);
    section.greatest = std::max(section.greatest, greatest);
    return section;
  };
  co_await in_weighed_steps(windows.count(), [&](std::size_t i) -> std::size_t {
    const auto window = static_cast<std::uint32_t>(i);
    if (!sections.empty() && sections.back().windows.size() < most_windows) {
      const Section longer = take_in(sections.back(), window);
      const double largest =
          options.normalized ? longer.longest : (longer.greatest - longer.least) * std::sqrt(options.size) / 4;
      if (largest <= kMostSpread * longer.shortest) {
        sections.back() = longer;
        return 4;
      }
    }
    sections.push_back(take_in({.windows = {.begin = window, .end = window}}, window));
    return options.size;
  });
  std::erase_if(sections, [&](const Section& section) { return options.normalized && section.shortest == kInfinity; });
}

Steps Patches::cut(const Sides& sides, std::uint32_t most_windows) {
  join_ = sides.join();
  co_await cut_side(sides.rows, sides.options, most_windows, rows_);
  if (sides.other) {
    co_await cut_side(*sides.other, sides.options, most_windows, columns_);
  } else {
    columns_ = rows_;
  }
}

// Twice a bound on the difference between a pair's estimate and the value that its exact distance implies. Let u be
// 2^-53 and m the size. For each section, let L be the largest norm of its centered windows, and R the range of its
// samples, which is at most 2 L within a window. With normalizing, the errors are:
//   a step of the covariance rounds values of at most 7 La Lb four times            28 u La Lb
//   each `y` has two means, each off by (m / 8 + 5) u R, and meets an `x` of R / 2   (m / 4 + 40) u Ra Rb, both ways
//   the first sum, the weights and the distance itself                              (4 m + 64) u La Lb
// The first two arise at every step along a diagonal, and the third once.
// Without normalizing, a step rounds values of at most (m + 1) D^2, for D the largest difference of two samples.
double Patches::tolerance_of(const Section& a, const Section& b) const {
  const double size = join_.size;
  const double steps = std::min(a.windows.size(), b.windows.size());
  if (!join_.normalized) {
    const double difference = std::max(a.greatest - b.least, b.greatest - a.least);
    return 0x1p-52 * ((8 * steps) + size + 16) * (size + 1) * difference * difference;
  }
  const auto range_of = [](const Section& one) {
    return std::min(one.greatest - one.least, 2 * one.longest) / one.shortest;
  };
  const double lengths = (a.longest / a.shortest) * (b.longest / b.shortest);
  return 0x1p-52 *
         ((steps * ((size / 4) + 40) * range_of(a) * range_of(b)) + (((28 * steps) + (4 * size) + 64) * lengths));
}

std::vector<Patch> Patches::within(Range rows, Range columns) const {
  const auto meeting = [](std::span<const Section> all, Range range) {
    return std::span(
        std::ranges::partition_point(all, [&](const Section& one) { return one.windows.end <= range.begin; }),
        std::ranges::partition_point(all, [&](const Section& one) { return one.windows.begin < range.end; }));
  };
  const auto shared = [](Range a, Range b) { return Range{std::max(a.begin, b.begin), std::min(a.end, b.end)}; };
  std::vector<Patch> patches;
  if (rows.empty() || columns.empty()) return patches;
  for (const Section& a : meeting(rows_, rows)) {
    for (const Section& b : meeting(columns_, columns))
      patches.push_back(
          {.rows = shared(a.windows, rows), .columns = shared(b.windows, columns), .tolerance = tolerance_of(a, b)});
  }
  return patches;
}

std::optional<Patch> Patches::next() {
  while (row_ < rows_.size()) {
    if (column_ == columns_.size()) {
      ++row_;
      column_ = join_.is_self ? row_ : 0;
      continue;
    }
    const Section& a = rows_[row_];
    const Section& b = columns_[column_++];
    pairs_ += static_cast<double>(a.windows.size()) * b.windows.size();
    if (join_.compares(a.windows.begin, b.windows.end - 1))
      return Patch{.rows = a.windows, .columns = b.windows, .tolerance = tolerance_of(a, b)};
  }
  return std::nullopt;
}

}  // namespace minima::series
