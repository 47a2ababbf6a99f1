// A bound on the L1 sum of two runs from the means of their *groups* of g bytes. Signals are smooth, so it loses
// little, and it compares a fraction of the bytes. Everything here also runs on the GPU.
//
// A group's sum S is coded as the nearest multiple g c, where c fits a byte. A run's *error* e is the total of |S - g
// c| over its groups, divided by g and rounded up. Two groups' L1 is at least the difference of their sums, so
//
//   L1(x, y)  >=  total of |S_x - S_y|  >=  g (total of |c_x - c_y|  -  e_x  -  e_y).
//
// The errors travel as one more code: 255 - e_x in a tile's row, and e_y in its column. Each is at most half the number
// of groups, rounded up, so those two codes differ by 255 - e_x - e_y. The plain L1 of all codes is then at most
// 255 + L1(x, y) / g, and being whole, at most that rounded down. So the tiles need nothing new.
#pragma once

#include <cstdint>

namespace minima::slices {

// Which side of a tile a run is on.
enum class Axis : std::uint8_t { rows, columns };

// Codes one run: call next() for each group, and then last().
class MeansCoder {
 public:
  static constexpr std::uint32_t kMostCodes = 64;

  explicit constexpr MeansCoder(std::uint32_t group_bytes) : group_bytes_(group_bytes) {}

  constexpr std::uint8_t next(std::uint32_t sum) {
    const std::uint32_t code = (sum + (group_bytes_ / 2)) / group_bytes_;
    const std::uint32_t coded = code * group_bytes_;
    error_ += coded > sum ? coded - sum : sum - coded;
    return static_cast<std::uint8_t>(code);
  }

  [[nodiscard]] constexpr std::uint8_t last(Axis axis) const {
    const std::uint32_t error = (error_ + group_bytes_ - 1) / group_bytes_;
    return static_cast<std::uint8_t>(axis == Axis::rows ? kNoErrors - error : error);
  }

  // The greatest L1 that the codes of two runs within `most_sum` can have.
  [[nodiscard]] constexpr std::uint32_t limit_for(std::uint32_t most_sum) const {
    return kNoErrors + (most_sum / group_bytes_);
  }

 private:
  static constexpr std::uint32_t kNoErrors = 255;
  static_assert(kMostCodes <= kNoErrors);

  std::uint32_t group_bytes_;
  std::uint32_t error_ = 0;
};

}  // namespace minima::slices
