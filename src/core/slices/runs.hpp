// The filter's proof. A slice's sum is at least that of any *run* of bytes within it. So if two runs alone are over the
// limit, then so is every slice pair that holds both at the same distance from its start.
//
// Runs start at multiples of the shift, as slices do; that multiple is a run's *place*. The run at place q lies in the
// slices q, q - 1, ..., q - period + 1, where the period is at most (size - run's bytes) / shift + 1. One side, the
// *sparse* one, has a run only at the places period - 1, 2 period - 1, and so on, which gives each of its slices
// exactly one. The other side has a run at every place. One comparison of two runs then stands for `period` slice
// pairs. Everything here also runs on the GPU.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/range.hpp"
#include "core/slices/means.hpp"
#include "core/slices/search.hpp"
#include "core/slices/unary.hpp"

namespace minima::slices {

// What tiles compare in place of a run's bytes: the codes of means.hpp or of unary.hpp.
enum class Code : std::uint8_t { none, means, unary };

// The runs of one side. With a period of 1 and `bytes` equal to the slice size, the runs are the slices themselves.
struct Runs {
  std::uint32_t bytes = 0;
  std::uint32_t period = 1;
  std::uint32_t stride = 1;  // places from one run to the next: the period on the sparse side, otherwise 1
  Code code = Code::none;
  std::uint32_t step = 1;  // of unary codes; for means the bytes of a group, which divide `bytes`

  [[nodiscard]] constexpr bool are_coded() const { return code != Code::none; }
  // What a tile compares of each run, by which metric, and the limit on its sum.
  [[nodiscard]] constexpr std::uint32_t compared_bytes() const {
    if (code == Code::unary) return UnaryCoder(step).code_bytes(bytes);
    return code == Code::means ? (bytes / step) + 1 : bytes;
  }
  [[nodiscard]] constexpr Metric compared_by(Metric metric) const {
    return code == Code::unary ? Metric::hamming : metric;
  }
  [[nodiscard]] constexpr std::uint32_t limit_for(std::uint32_t most_sum) const {
    return code == Code::means ? MeansCoder(step).limit_for(most_sum) : most_sum / step;
  }

  // Runs are numbered consecutively through a list of vectors. Returns how many numbers are taken by `vectors` vectors
  // with `slices` slices in all. Each vector may leave one number unused at its end.
  [[nodiscard]] constexpr std::uint64_t numbers_for(std::uint64_t slices, std::uint64_t vectors) const {
    return (slices + (vectors * (period - 1))) / stride;
  }

  [[nodiscard]] constexpr std::uint32_t count_in(std::uint32_t slices) const {
    return slices == 0 ? 0 : static_cast<std::uint32_t>(numbers_for(slices, 1));
  }

  // `number` counts from the vector's first run.
  [[nodiscard]] constexpr std::uint32_t place_of(std::uint32_t number) const { return (number * stride) + stride - 1; }

  // The slices that hold the run at `place`, in a vector with `slices` slices.
  [[nodiscard]] constexpr Range slices_around(std::uint32_t place, std::uint32_t slices) const {
    return Range{.begin = place - std::min(place, period - 1), .end = place + 1}.below(slices);
  }
};

// Two runs, one in vector a and one in vector b, whose sum is within the limit.
struct Survivor {
  std::uint32_t a;
  std::uint32_t b;
  std::uint32_t place_a;
  std::uint32_t place_b;

  // A survivor stands for the slice pairs (place_a - back, place_b - back), for each `back` in the returned range. A
  // device may also list false survivors, such as a pair that does not count or lies outside the band. For those two
  // the range is empty.
  [[nodiscard]] constexpr Range backs(const Search& search, std::uint32_t period) const {
    const std::int64_t lag = std::int64_t{place_b} - place_a;
    if (!search.counts(a, b) || lag < search.band.least || lag > search.band.most) return {};
    const auto least = [&](std::uint32_t place, std::uint32_t length) {
      return place + 1 - std::min(place + 1, search.options.slicing.slices_in(length));
    };
    return {.begin = std::max(least(place_a, search.a.length(a)), least(place_b, search.b.length(b))),
            .end = std::min(period, std::min(place_a, place_b) + 1)};
  }
};

}  // namespace minima::slices
