// The proof behind the *join*, a filter for vectors that are one slice. Two of them with a sum of at most n differ in
// at most n units (bits or bytes, by the metric). Divide the units among n + 1 *substrings*. By the pigeonhole
// principle, the two vectors are then equal in at least one whole substring.
#pragma once

#include <cstdint>
#include <vector>

#include "core/slices/search.hpp"

namespace minima::slices {

inline constexpr std::uint32_t kMaxJoinedBytes = 128;

class Substrings {
 public:
  // Whether the slices are short enough, and no substring would be empty.
  static bool exist(const Options& options, std::uint32_t most_sum);

  // The units go to the substrings round-robin. So a region that is the same in all vectors weakens each substring a
  // little, and spoils none.
  Substrings(const Options& options, std::uint32_t most_sum);

  [[nodiscard]] std::uint32_t count() const { return count_; }

  // The hash of one substring of a slice. Its upper bits alone are a good hash too.
  [[nodiscard]] std::uint32_t hash(std::uint32_t substring, const std::uint8_t* slice) const;

 private:
  std::uint32_t size_bytes_;
  std::uint32_t words_;
  std::uint32_t count_;
  std::vector<std::uint64_t> masks_;  // for each substring, its bits in each word of a slice
};

}  // namespace minima::slices
