// A *walk* finds the closest slice pair that holds one of a head's seeds. Both devices run this code.
//
// It first goes outward from the seeds in both directions. Each direction stops once its own items exceed the limit.
// For a chance seed the two ends are then less than a slice apart, and nothing more is summed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/slices/search.hpp"
#include "core/slices/seeds/index.hpp"

namespace minima::slices::seeds {

// Places count from the head, so those before it are negative.
template <class M>
class Walk {
 public:
  MINIMA_ON_BOTH Walk(const Search& search, const Entry& a, const Entry& b)
      : options_(&search.options),
        head_{.distance = 0,
              .a = a.vector,
              .b = b.vector,
              .offset_a = a.place * kItemBytes,
              .offset_b = b.place * kItemBytes},
        a_(search.a.data(a.vector) + head_.offset_a),
        b_(search.b.data(b.vector) + head_.offset_b),
        slicing_(search.slicing_of(a.vector, b.vector)),
        items_(static_cast<std::int32_t>(slicing_.size_bytes / kItemBytes)),
        // Rounded up. closest_among() makes the exact test, on the distance.
        most_sum_(static_cast<std::uint32_t>(
            std::min((search.options.max_distance * slicing_.size_bytes) + 1, 4294967294.0))),
        behind_(static_cast<std::int32_t>(std::min(a.place, b.place))),
        ahead_(items_ + std::min(last_slice(search.a.length(a.vector), a.place),
                                 last_slice(search.b.length(b.vector), b.place))) {}

  // The closest slice pair, or nothing if none is within max_distance.
  [[nodiscard]] MINIMA_ON_BOTH std::optional<Match> closest() const {
    if (ahead_ <= 0) return std::nullopt;
    const std::int32_t row = seeds_in_a_row();
    const std::int32_t first = -reach<-1>(-1, std::min(behind_, items_ - 1));
    const std::int32_t end = row + reach<1>(row, std::min(ahead_ - row, items_ - 1));
    if (end - first < items_) return std::nullopt;
    const std::int32_t last = end - items_;
    return are_all_silent(first, last) ? std::nullopt : closest_among(first, last);
  }

 private:
  [[nodiscard]] constexpr std::int32_t last_slice(std::uint32_t length, std::uint32_t place) const {
    return static_cast<std::int32_t>(((length - slicing_.size_bytes) / kItemBytes) - place);
  }

  template <class Metric>
  MINIMA_ON_BOTH static std::uint32_t differences(const std::uint8_t* x, const std::uint8_t* y, std::int32_t place) {
    return item_differences(Metric(), item_at(x, place), item_at(y, place));
  }

  // The number of consecutive seeds that the head covers, itself included.
  [[nodiscard]] MINIMA_ON_BOTH std::int32_t seeds_in_a_row() const {
    const auto most =
        std::min(ahead_, static_cast<std::int32_t>(kLongestChain - (head_.offset_a / kItemBytes % kLongestChain)));
    std::int32_t count = 1;
    while (count < most && item_at(a_, count) == item_at(b_, count) && item_at(a_, count) != item_at(a_, count - 1))
      ++count;
    return count;
  }

  // The sum that defines activity, over `bytes` bytes from `place` on.
  MINIMA_ON_BOTH static std::uint32_t changes(const std::uint8_t* head, std::int32_t place, std::uint32_t bytes) {
    const std::uint8_t* const from = head + (std::int64_t{place} * kItemBytes);
    return sum_differences(L1(), from, from + kItemBytes, bytes - kItemBytes);
  }

  // True only if all slices of a that start from `first` to `last` are silent; it tests one sum over all their bytes.
  // Silence matches all other silence, so this early exit ends most walks in the largest buckets.
  [[nodiscard]] MINIMA_ON_BOTH bool are_all_silent(std::int32_t first, std::int32_t last) const {
    const std::uint32_t bytes = (static_cast<std::uint32_t>(last - first) * kItemBytes) + slicing_.size_bytes;
    return bytes <= kMaxSliceBytes && !options_->is_active(slicing_.size_bytes, [&](std::uint32_t /*count*/) {
      return changes(a_, first, bytes);
    });
  }

  // An upper bound, at most `most`, on how many items a slice pair within the limit can hold from `place` on in that
  // direction.
  template <std::int32_t kDirection>
  [[nodiscard]] MINIMA_ON_BOTH std::int32_t reach(std::int32_t place, std::int32_t most) const {
    constexpr std::int32_t kStride = 4;
    std::uint32_t sum = 0;
    for (std::int32_t count = 0; count + kStride <= most; count += kStride) {
      for (std::int32_t i = 0; i < kStride; ++i) sum += differences<M>(a_, b_, place + (kDirection * (count + i)));
      if (sum > most_sum_) return count + kStride - 1;
    }
    return most;
  }

  // The closest of the slice pairs that start from `first` to `last`, by running sums. Each of them holds one of the
  // seeds.
  [[nodiscard]] MINIMA_ON_BOTH std::optional<Match> closest_among(std::int32_t first, std::int32_t last) const {
    const std::uint32_t size = slicing_.size_bytes;
    const bool needs_activity = options_->min_activity > 0;
    std::uint32_t sum =
        sum_differences(M(), a_ + (std::int64_t{first} * kItemBytes), b_ + (std::int64_t{first} * kItemBytes), size);
    std::uint32_t changes_a = needs_activity ? changes(a_, first, size) : 0;
    std::uint32_t changes_b = needs_activity ? changes(b_, first, size) : 0;
    std::uint32_t best_sum = most_sum_ + 1;
    std::int32_t best = 0;
    for (std::int32_t start = first;; ++start) {
      if (sum < best_sum &&
          options_->is_active(size, [=](std::uint32_t /*count*/) { return std::min(changes_a, changes_b); })) {
        best_sum = sum;
        best = start;
      }
      if (start == last || best_sum == 0) break;
      sum += differences<M>(a_, b_, start + items_) - differences<M>(a_, b_, start);
      if (!needs_activity) continue;
      changes_a +=
          differences<L1>(a_, a_ + kItemBytes, start + items_ - 1) - differences<L1>(a_, a_ + kItemBytes, start);
      changes_b +=
          differences<L1>(b_, b_ + kItemBytes, start + items_ - 1) - differences<L1>(b_, b_ + kItemBytes, start);
    }
    if (best_sum > most_sum_ || slicing_.distance(best_sum) > options_->max_distance) return std::nullopt;
    const std::uint32_t moved = static_cast<std::uint32_t>(best) * kItemBytes;
    return Match{.distance = slicing_.distance(best_sum),
                 .a = head_.a,
                 .b = head_.b,
                 .offset_a = head_.offset_a + moved,
                 .offset_b = head_.offset_b + moved};
  }

  const Options* options_;
  Match head_;
  const std::uint8_t* a_;
  const std::uint8_t* b_;
  Slicing slicing_;
  std::int32_t items_;  // the whole items in a slice
  std::uint32_t most_sum_;
  // How many items lie in slices of both vectors: before the head, and from the head on.
  std::int32_t behind_;
  std::int32_t ahead_;
};

// How many seeds a thread or a warp takes at a time: some milliseconds' worth if each is a head with the longest walk.
constexpr std::uint32_t seeds_per_task(const Options& options) {
  return std::max((1U << 20) / (kLongestChain + (options.slicing.size_bytes / 2)), 1U);
}

}  // namespace minima::slices::seeds
