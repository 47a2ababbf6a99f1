#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/corpus.hpp"
#include "core/range.hpp"
#include "core/slices/search.hpp"

namespace minima::slices::seeds {

// Numbers the places of a corpus, as if its vectors lay end to end, each padded to a whole item.
class Places {
 public:
  explicit Places(const Corpus& corpus) {
    extents_.reserve(std::size_t{corpus.size()} + 1);
    std::uint64_t end = 0;
    for (const Extent& extent : corpus.extents) {
      extents_.push_back({.start = end, .length = extent.length});
      end += round_up<std::uint64_t>(extent.length, kItemBytes);
      longest_ = std::max(longest_, divide_up<std::uint64_t>(extent.length, kItemBytes));
    }
    extents_.push_back({.start = end, .length = 0});
  }

  // Where each vector lies in that layout, in bytes. An empty extent follows the last vector.
  [[nodiscard]] std::span<const Extent> extents() const { return extents_; }
  [[nodiscard]] std::uint64_t longest() const { return longest_; }
  [[nodiscard]] std::uint64_t count() const { return extents_.back().start / kItemBytes; }
  [[nodiscard]] std::uint64_t first_of(std::uint32_t vector) const { return extents_[vector].start / kItemBytes; }
  [[nodiscard]] std::uint64_t count_in(Range vectors) const { return first_of(vectors.end) - first_of(vectors.begin); }

  [[nodiscard]] std::uint32_t vector_at(std::uint64_t number) const {
    const auto after = std::ranges::upper_bound(extents_, number * kItemBytes, {}, &Extent::start);
    return static_cast<std::uint32_t>(after - extents_.begin() - 1);
  }

  // The longest prefix of `vectors` that has at most `most` places, but at least one vector.
  [[nodiscard]] Range fitting(Range vectors, std::uint64_t most) const {
    return vectors.below(std::max(vector_at(first_of(vectors.begin) + most), vectors.begin + 1));
  }

  // Calls visit(vector, places) for each vector that holds some of the `count` places from number `first` on. `places`
  // counts from that vector's start.
  template <class Visit>
  void for_each_vector(std::uint64_t first, std::uint64_t count, const Visit& visit) const {
    const std::uint64_t end = first + count;
    for (std::uint32_t vector = vector_at(first); first < end; first = first_of(++vector)) {
      visit(vector, Range{.begin = static_cast<std::uint32_t>(first - first_of(vector)),
                          .end = static_cast<std::uint32_t>(std::min(end, first_of(vector + 1)) - first_of(vector))});
    }
  }

 private:
  std::vector<Extent> extents_;
  std::uint64_t longest_ = 0;
};

}  // namespace minima::slices::seeds
