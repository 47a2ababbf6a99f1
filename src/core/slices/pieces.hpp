// The join's proof, for vectors that are one slice. Two of them with a sum of at most n differ in at most n units (bits
// or bytes, by the metric). Deal the units out to n + 1 *pieces*, and the two are equal in at least one whole piece.
#pragma once

#include <cstdint>
#include <vector>

#include "core/slices/search.hpp"

namespace minima::slices {

inline constexpr std::uint32_t kMaxJoinedBytes = 128;

class Pieces {
 public:
  // Whether the slices are short enough, and no piece would be empty.
  static bool exist(const Options& options, std::uint32_t most_sum);

  // The units are dealt in turn, so that a stretch that is the same in all vectors weakens each piece a little.
  Pieces(const Options& options, std::uint32_t most_sum);

  [[nodiscard]] std::uint32_t count() const { return count_; }

  // Equal for equal pieces, and otherwise seldom so, even in its upper bits alone.
  [[nodiscard]] std::uint32_t hash(std::uint32_t piece, const std::uint8_t* slice) const;

 private:
  std::uint32_t size_bytes_;
  std::uint32_t words_;
  std::uint32_t count_;
  std::vector<std::uint64_t> masks_;  // for each piece, its bits in each word of a slice
};

}  // namespace minima::slices
