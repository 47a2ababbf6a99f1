// The starts go straight from the vectors into *partitions*, by the highest bits of their keys. Each partition is then
// sorted within the cache. Every pass is stable, so one key's entries stay in the order of the vectors, and no second
// copy of the index is needed.
#include "core/slices/seeds/cpu_index.hpp"

#include <algorithm>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include "core/stepwise.hpp"

namespace minima::slices::seeds {
namespace {

constexpr std::uint64_t kPlacesPerPiece = 1 << 18;
constexpr std::uint32_t kMostDigitBits = 11;

}  // namespace

Steps CpuIndex::build(Starts starts, Range vectors, Workers& workers) {
  entries_ = {};
  slot_starts_ = {};
  const std::uint64_t places = starts.places->count_in(vectors);
  const std::size_t pieces = divide_up(places, kPlacesPerPiece);
  const Directory partitions{.bits = std::min(Directory::bits_for(places >> 12), kMostDigitBits)};
  const auto for_each_start = [&](std::size_t piece, const auto& visit) {
    const std::uint64_t done = piece * kPlacesPerPiece;
    starts.for_each(starts.places->first_of(vectors.begin) + done, std::min(kPlacesPerPiece, places - done), visit);
  };

  // For each piece and partition: first how many entries it has, and then where the next one goes.
  std::vector<std::uint32_t> cursors(pieces * partitions.slots());
  const auto count = [&](std::size_t piece) {
    std::uint32_t* const own = &cursors[piece * partitions.slots()];
    for_each_start(piece, [&](const Entry& entry) { ++own[partitions.slot_of(entry.key)]; });
  };
  co_await tasks_in_steps(workers, pieces, count);
  std::vector<std::uint32_t> firsts(partitions.slots() + 1);
  std::uint32_t total = 0;
  const auto add_up = [&](std::size_t i) {
    total += std::exchange(cursors[(i % pieces * partitions.slots()) + (i / pieces)], total);
    firsts[(i / pieces) + 1] = total;
  };
  co_await in_steps(cursors.size(), add_up);

  directory_.bits = std::max(Directory::bits_for(total), partitions.bits);
  slot_starts_ = ZeroedArray<std::uint32_t>(directory_.slots() + 1);
  entries_ = ZeroedArray<Entry>(total);
  co_await next_step();  // in which a backend counts them, before they take any memory
  co_await slot_starts_.touch_all(workers);
  directory_.starts = slot_starts_.view().data();
  slot_starts_[directory_.slots()] = total;
  co_await entries_.touch_all(workers);

  const auto scatter = [&](std::size_t piece) {
    std::uint32_t* const own = &cursors[piece * partitions.slots()];
    Entry* const all = entries_.view().data();
    for_each_start(piece, [&](const Entry& entry) { all[own[partitions.slot_of(entry.key)]++] = entry; });
  };
  co_await tasks_in_steps(workers, pieces, scatter);
  const auto sort = [&](std::size_t i) {
    return sort_partition({.begin = firsts[i], .end = firsts[i + 1]}, static_cast<std::uint32_t>(i), partitions.bits);
  };
  co_await in_parallel(workers, partitions.slots(), sort);
}

// A radix sort with an even number of passes. It also fills the partition's slots of the directory.
Steps CpuIndex::sort_partition(Range range, std::uint32_t partition, std::uint32_t partition_bits) {
  const std::uint32_t bits = 32 - partition_bits;
  const std::uint32_t digit_bits = divide_up(bits, bits <= 2 * kMostDigitBits ? 2U : 4U);
  // A few items that recur make a partition as large as the whole index. Only a ZeroedArray is counted in a backend
  // too.
  const bool is_large = range.size() > kPlacesPerPiece;
  const ZeroedArray<Entry> large_spare = is_large ? ZeroedArray<Entry>(range.size()) : ZeroedArray<Entry>();
  // NOLINTNEXTLINE(*-avoid-c-arrays): left untouched
  const auto spare = std::make_unique_for_overwrite<Entry[]>(is_large ? 0 : range.size());
  Entry* from = entries_.view().data() + range.begin;
  Entry* to = is_large ? large_spare.view().data() : spare.get();
  std::vector<std::uint32_t> cursors;
  for (std::uint32_t shift = 0; shift < bits; shift += digit_bits, std::swap(from, to)) {
    cursors.assign(std::size_t{1} << digit_bits, 0);
    const auto cursor = [=, all = cursors.data(), mask = (1U << digit_bits) - 1](std::size_t i) -> std::uint32_t& {
      return all[(from[i].key >> shift) & mask];
    };
    const auto count = [=](std::size_t i) { ++cursor(i); };
    co_await in_steps(range.size(), count);
    std::exclusive_scan(cursors.begin(), cursors.end(), cursors.begin(), 0U);
    const auto move = [=](std::size_t i) { to[cursor(i)++] = from[i]; };
    co_await in_steps(range.size(), move);
  }

  const std::uint32_t slots = directory_.slots() >> partition_bits;
  const std::span<std::uint32_t> starts = slot_starts_.view().subspan(std::size_t{partition} * slots, slots);
  const auto count = [=, directory = directory_](std::size_t i) {
    ++starts[directory.slot_of(from[i].key) & (slots - 1)];
  };
  co_await in_steps(range.size(), count);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), range.begin);
}

}  // namespace minima::slices::seeds
