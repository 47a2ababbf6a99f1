// Two passes of a radix sort order the items by the highest bits in which they differ. Of random keys, such as uuids, that
// leaves only short runs for a comparison sort.
#include "core/prefix_sort.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>
#include <span>

namespace minima {
namespace {

constexpr int kDigitBits = 11;
constexpr std::size_t kDigits = std::size_t{1} << kDigitBits;

// Stable, by the digit whose lowest bit is `shift`.
void distribute(std::span<const Prefixed> from, std::span<Prefixed> to, int shift, const Interrupts& interrupts) {
  const auto digit = [shift](const Prefixed& item) { return (item.prefix >> shift) % kDigits; };
  std::vector<std::uint32_t> places(kDigits);
  interrupts.for_each_piece(from, [&](std::span<const Prefixed> piece) {
    for (const Prefixed& item : piece) ++places[digit(item)];
  });
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
  interrupts.for_each_piece(from, [&](std::span<const Prefixed> piece) {
    for (const Prefixed& item : piece) to[places[digit(item)]++] = item;
  });
}

}  // namespace

void sort_by_prefix(std::vector<Prefixed>& items, Interrupts interrupts) {
  if (items.size() < kDigits) {
    interrupts.sort(items, &Prefixed::prefix);
    return;
  }
  std::uint64_t differing = 0;
  interrupts.for_each_piece(std::span(items), [&](std::span<Prefixed> piece) {
    for (const Prefixed& item : piece) differing |= item.prefix ^ items.front().prefix;
  });
  const int shift = std::max(64 - std::countl_zero(differing) - (2 * kDigitBits), 0);
  // NOLINTNEXTLINE(*-avoid-c-arrays): a vector would touch every page at once
  const auto spare = std::make_unique_for_overwrite<Prefixed[]>(items.size());
  distribute(items, {spare.get(), items.size()}, shift, interrupts);
  distribute({spare.get(), items.size()}, items, shift + kDigitBits, interrupts);

  for (std::size_t first = 0, end = 0; first < items.size(); first = end) {
    while (end < items.size() && items[end].prefix >> shift == items[first].prefix >> shift) {
      interrupts.tick();
      ++end;
    }
    std::span<Prefixed> run = std::span(items).subspan(first, end - first);
    if (run.size() > 1) interrupts.sort(run, &Prefixed::prefix);
  }
}

}  // namespace minima
