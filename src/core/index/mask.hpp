#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <span>

namespace minima::index {

// The TIDs that may pass a query's other conditions, in ascending order. A TID is its page's number above 16 bits of
// its place in the page, and place 0 stands for the whole page.
class Mask {
 public:
  // Under a mask of n rows in N, the first k take bounds for about k N / n rows, and an unfilled LIMIT takes them all.
  // So a lookup simply opens the n, if that is fewer for this k.
  static constexpr std::size_t kUsualLimit = 10;

  explicit Mask(std::span<const std::uint64_t> tids) : tids_(tids) {
    for (const std::uint64_t tid : tids) pages_.set(bit_of(tid));
  }

  [[nodiscard]] std::size_t size() const { return tids_.size(); }
  [[nodiscard]] bool has(std::uint64_t tid) const {
    return pages_[bit_of(tid)] &&
           (std::ranges::binary_search(tids_, tid) || std::ranges::binary_search(tids_, tid >> 16 << 16));
  }

 private:
  static constexpr std::size_t kBits = 1 << 17;
  static std::size_t bit_of(std::uint64_t tid) { return (tid >> 16) % kBits; }

  std::span<const std::uint64_t> tids_;
  std::bitset<kBits> pages_;  // settles most tests
};

}  // namespace minima::index
