// A *place* is an aligned 4-byte item of a vector. It is a *start* if it is the first or differs from the one before
// it, and a *seed* is a start in each of two vectors with the same item. The index lists the starts of some vectors, by
// item and then by vector, so the seeds of a start are one range of it. Everything here also runs on the GPU.
//
// Similar vectors have chains of seeds at consecutive places. Only the first seed of a chain, its *head*, is walked
// (walk.hpp), and that walk covers the rest.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/range.hpp"
#include "core/slices/search.hpp"
#include "core/slices/seeds/items.hpp"

namespace minima::slices::seeds {

// A chain of seeds is cut wherever its place in a is a multiple of this, which bounds the time of one walk.
inline constexpr std::uint32_t kLongestChain = 1024;

// An item's *key* is a multiplicative hash. The odd factor keeps different items different, and spreads them over the
// highest bits.
constexpr std::uint32_t key_of(std::uint32_t item) { return item * 0x9e3779b1U; }

struct Entry {
  std::uint32_t key;
  std::uint32_t before;  // the previous place's key if that place is a start too; otherwise equal to `key`
  std::uint32_t vector;
  std::uint32_t place;

  MINIMA_ON_BOTH static Entry of_start(const std::uint8_t* bytes, std::uint32_t vector, std::uint32_t place) {
    const bool follows = place > 0 && is_start(bytes, place - 1);
    return {.key = key_of(item_at(bytes, place)),
            .before = key_of(item_at(bytes, follows ? place - 1 : place)),
            .vector = vector,
            .place = place};
  }

  // Whether the seed of this start of a and a start of b with the same key is a head. `other_before` is the `before` of
  // that start of b.
  [[nodiscard]] constexpr bool is_head_with(std::uint32_t other_before) const {
    return before != other_before || before == key || place % kLongestChain == 0;
  }
};

// The index's directory. A *slot* is one value of a key's highest `bits` bits, and `starts` tells where each slot's
// entries begin.
struct Directory {
  const std::uint32_t* starts = nullptr;
  std::uint32_t bits = 0;

  // Chooses `bits` so that a slot has four to eight entries on average.
  static constexpr std::uint32_t bits_for(std::uint64_t entries) {
    std::uint32_t count = 0;
    while (entries >> count >= 8) ++count;
    return count;
  }

  [[nodiscard]] constexpr std::uint32_t slots() const { return 1U << bits; }
  [[nodiscard]] constexpr std::uint32_t slot_of(std::uint32_t key) const {
    return static_cast<std::uint32_t>(std::uint64_t{key} >> (32 - bits));
  }
  [[nodiscard]] constexpr Range entries_of(std::uint32_t key) const {
    return {.begin = starts[slot_of(key)], .end = starts[slot_of(key) + 1]};
  }
};

// Binary search for the first index that fails the test, or range.end. All indexes that pass must come before all that
// fail.
template <class Test>
constexpr std::uint32_t first_failing(Range range, const Test& test) {
  std::uint32_t first = range.begin;
  for (std::uint32_t size = range.size(); size > 0; size /= 2) {
    first += test(first + (size / 2)) ? size - (size / 2) : 0;
  }
  return first;
}

// The entries that form a seed with `start`: those in its slot that have its key and whose vector is among the
// `columns` that count. entries[i] must give an Entry.
template <class Entries>
constexpr Range seeds_of(const Search& search, const Entry& start, const Entries& entries, Range slot, Range columns) {
  const auto first_from = [&](Range range, std::uint32_t vector) {
    const std::uint64_t wanted = (std::uint64_t{start.key} << 32) | vector;
    return first_failing(
        range, [&](std::uint32_t i) { return ((std::uint64_t{entries[i].key} << 32) | entries[i].vector) < wanted; });
  };
  const std::uint32_t first =
      first_from(slot, search.within_one_corpus ? std::max(columns.begin, start.vector + 1) : columns.begin);
  return {.begin = first, .end = first_from({.begin = first, .end = slot.end}, columns.end)};
}

// Whether a head needs a walk. `groups` is null, or has each vector's group; a pair within one group tells nothing new.
constexpr bool is_wanted(const Search& search, const std::uint32_t* groups, const Entry& a, const Entry& b) {
  const std::int64_t lag = std::int64_t{b.place} - a.place;
  return lag >= search.band.least && lag <= search.band.most &&
         (groups == nullptr || groups[a.vector] != groups[b.vector]);
}

}  // namespace minima::slices::seeds
