#pragma once

#include <cstdint>

#include "core/bytes.hpp"
#include "core/elements.hpp"
#include "core/error.hpp"
#include "core/input.hpp"

namespace minima::reductions {

enum class Goal : std::uint8_t {
  minima,     // a Minimum record for each segment
  broadcast,  // for each element, its segment's minimum
  excess,     // for each element, the element minus its segment's minimum
  columns,    // `width` elements: the least at each position of the segments, which are all whole
};

struct Options {
  Goal goal;
  Element element;
  std::uint32_t width;  // of a segment, in elements
};

// A reduction's options and data. As a job's input it is the Options, then the data.
struct Reduction {
  Options options;
  Bytes data;           // may be unaligned
  std::uint32_t count;  // of elements

  // Clamps the width to the number of elements, which changes no result.
  static Reduction of(Options options, Bytes data);
  static Reduction read(Input input);

  [[nodiscard]] std::uint32_t segments() const { return divide_up(count, options.width); }
};

// The error for the element at `index`, which is the first whose excess does not fit its type.
Error excess_overflow(const Reduction& reduction, std::uint32_t index);

}  // namespace minima::reductions
