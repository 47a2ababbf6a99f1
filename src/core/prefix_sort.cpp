// One pass of a radix sort distributes the keys' numbers into buckets, by the highest bits in which the prefixes
// differ. With random keys, such as uuids, that leaves only a few in each bucket for a comparison sort. Page faults on
// new memory cost more than either sort, so the result is the only large array.
#include "core/prefix_sort.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace minima {
namespace {

constexpr int kMostBucketBits = 18;

struct Prefixed {
  std::uint64_t prefix;
  std::uint32_t number;
};

}  // namespace

std::vector<std::uint32_t> order_by_prefix(std::span<const std::uint64_t> prefixes, const SettleTies& settle,
                                           Interrupts interrupts) {
  using Piece = std::span<const std::uint64_t>;
  std::uint64_t differing = 0;
  std::vector<std::uint32_t> order;
  order.reserve(prefixes.size());
  interrupts.for_each_piece(prefixes, [&](Piece piece) {
    for (const std::uint64_t prefix : piece) differing |= prefix ^ prefixes.front();
    order.resize(order.size() + piece.size());
  });
  const int bits = std::clamp(static_cast<int>(std::bit_width(prefixes.size())) - 2, 1, kMostBucketBits);
  const auto bucket_of = [shift = std::max(static_cast<int>(std::bit_width(differing)) - bits, 0),
                          mask = (1U << bits) - 1](std::uint64_t prefix) { return (prefix >> shift) & mask; };

  std::vector<std::uint32_t> ends(std::size_t{1} << bits);  // each bucket's end, once all are distributed
  interrupts.for_each_piece(prefixes, [&](Piece piece) {
    for (const std::uint64_t prefix : piece) ++ends[bucket_of(prefix)];
  });
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  std::uint32_t number = 0;
  interrupts.for_each_piece(prefixes, [&](Piece piece) {
    for (const std::uint64_t prefix : piece) order[ends[bucket_of(prefix)]++] = number++;
  });

  constexpr std::size_t kAhead = 32;
  std::vector<Prefixed> bucket;
  for (std::uint32_t first = 0; const std::uint32_t end : ends) {
    bucket.clear();
    for (std::size_t i = first; i < end; ++i) {
      interrupts.tick();
      if (i + kAhead < order.size()) __builtin_prefetch(&prefixes[order[i + kAhead]]);
      interrupts.append(bucket, {.prefix = prefixes[order[i]], .number = order[i]});
    }
    interrupts.sort(bucket, &Prefixed::prefix);
    for (std::uint32_t i = 0, run = 1; i < bucket.size(); ++i, ++run) {
      interrupts.tick();
      order[first + i] = bucket[i].number;
      if (i + 1 < bucket.size() && bucket[i + 1].prefix == bucket[i].prefix) continue;
      if (run > 1) settle(std::span(order).subspan(first + i + 1 - run, run), first + i + 1 - run);
      run = 0;
    }
    first = end;
  }
  return order;
}

}  // namespace minima
