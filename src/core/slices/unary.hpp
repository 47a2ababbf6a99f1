// A bound on the L1 sum of two runs that tensor cores can compute, and that works on noise too. Everything here also
// runs on the GPU.
//
// A byte x has the *level* q = x / s, for a step s. Its code has a bit for each threshold s, 2 s, ... up to 255, and
// the first q of those are set. So the Hamming distance H of two runs' codes is the total of |q_x - q_y|. A run's
// *error* e is the total of |x - (s q + s / 2)| over its bytes, divided by s and rounded up. By the triangle
// inequality,
//
//   L1(x, y)  >=  s (H - e_x - e_y).
//
// The bracket is whole, so for runs within a limit it is at most limit / s, rounded down.
#pragma once

#include <cstdint>

#include "core/bytes.hpp"

namespace minima::slices {

class UnaryCoder {
 public:
  // The step is from 2 to 255.
  explicit constexpr UnaryCoder(std::uint32_t step)
      : step_(step), thresholds_(255 / step), reciprocal_(((1 << 16) / step) + 1) {}

  // Four bytes share each group of four bits, and eight groups a word.
  [[nodiscard]] constexpr std::uint32_t code_bytes(std::uint32_t run_bytes) const {
    return 4 * divide_up(divide_up(run_bytes, 4U) * thresholds_, 8U);
  }
  [[nodiscard]] constexpr std::uint32_t most_run_bytes(std::uint32_t code_bytes) const {
    return 2 * code_bytes / thresholds_ * 4;
  }

  // Takes a run's next byte, and returns its level.
  constexpr std::uint8_t next(std::uint8_t byte) {
    const std::uint32_t level = byte * reciprocal_ >> 16;
    const std::uint32_t middle = (level * step_) + (step_ / 2);
    error_ += middle > byte ? middle - byte : byte - middle;
    return static_cast<std::uint8_t>(level);
  }
  [[nodiscard]] constexpr std::uint32_t error() const { return divide_up(error_, step_); }

  // One word of a run's code. four_bytes(i) gives the run's bytes from 4 i on, and zeros past its end.
  template <class Load>
  [[nodiscard]] constexpr std::uint32_t word(std::uint32_t number, const Load& four_bytes) const {
    constexpr std::uint32_t kEven = 0x00ff00ff;
    std::uint32_t source = 8 * number / thresholds_;
    std::uint32_t passed = 8 * number % thresholds_;
    std::uint32_t bytes = four_bytes(source);
    std::uint32_t bits = 0;
    for (std::uint32_t group = 0; group < 8; ++group) {
      if (passed == thresholds_) {
        bytes = four_bytes(++source);
        passed = 0;
      }
      // A byte that reaches the threshold carries into the next.
      const std::uint32_t rest = (256 - (++passed * step_)) * 0x00010001;
      bits |= ((((bytes & kEven) + rest) >> 8 & kEven) | (((bytes >> 8 & kEven) + rest) & ~kEven)) << group;
    }
    return bits;
  }

 private:
  std::uint32_t step_;
  std::uint32_t thresholds_;
  std::uint32_t reciprocal_;  // divides any byte by the step exactly
  std::uint32_t error_ = 0;
};

}  // namespace minima::slices
