#pragma once

#include <algorithm>
#include <cstdint>

#include "core/stopwatch.hpp"

namespace minima {

// Adapts the size of batches of uniform work so that each takes about one step, whatever the device. No fixed size
// would do, since cards differ a hundredfold in float64 speed.
class Pace {
 public:
  Pace(std::uint32_t first, std::uint32_t most) : size_(first), most_(most) {}

  // Calls work(count) with a count from 1 to `left`, and returns the count.
  template <class Work>
  std::uint32_t run(std::uint64_t left, const Work& work) {
    constexpr double kStepMs = 20;
    constexpr double kMostGrowth = 8;
    const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(size_, left));
    const Stopwatch watch;
    work(count);
    const double growth = std::min(kStepMs / watch.elapsed_ms(), kMostGrowth);
    size_ = static_cast<std::uint32_t>(std::clamp<double>(count * growth, 1, most_));
    return count;
  }

 private:
  std::uint32_t size_;
  std::uint32_t most_;
};

}  // namespace minima
