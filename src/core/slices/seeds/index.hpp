// A *place* is an aligned 4-byte item of a vector. It is a *start* if it is the first or differs from the one before
// it, and a *seed* is a start in each of two vectors with the same item. The index lists the starts of some vectors, by
// item and then by vector, so the seeds of a start are one range of it. Everything here also runs on the GPU.
//
// Alike vectors have seeds in a row. Only the first of them, the *head*, is walked, and it covers the rest.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/range.hpp"
#include "core/slices/search.hpp"
#include "core/slices/seeds/items.hpp"

namespace minima::slices::seeds {

// A head covers no seeds past a multiple of this place in a, which bounds the time of one walk.
inline constexpr std::uint32_t kLongestRow = 1024;

// Among the groups of the vectors, it marks one that is neither indexed nor looked up.
inline constexpr std::uint32_t kLeftOut = 0xffffffff;

// An odd factor keeps different items different, and spreads them over the highest bits.
constexpr std::uint32_t key_of(std::uint32_t item) { return item * 0x9e3779b1U; }

struct Entry {
  std::uint32_t key;
  std::uint32_t before;  // the key of the place before, if that is a start too; otherwise its own
  std::uint32_t vector;
  std::uint32_t place;

  MINIMA_ON_BOTH static Entry of_start(const std::uint8_t* bytes, std::uint32_t vector, std::uint32_t place) {
    const bool follows = place > 0 && is_start(bytes, place - 1);
    return {.key = key_of(item_at(bytes, place)),
            .before = key_of(item_at(bytes, follows ? place - 1 : place)),
            .vector = vector,
            .place = place};
  }

  // For a start in a, and the `before` of one in b with the same key.
  [[nodiscard]] constexpr bool is_head_with(std::uint32_t other_before) const {
    return before != other_before || before == key || place % kLongestRow == 0;
  }
};

// Where the entries with each value of a key's highest bits begin.
struct Directory {
  const std::uint32_t* starts = nullptr;
  std::uint32_t bits = 0;

  // A slot has four to eight entries on average.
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

// The first index of a range that fails the test, which none after it passes.
template <class Test>
constexpr std::uint32_t first_failing(Range range, const Test& test) {
  std::uint32_t first = range.begin;
  for (std::uint32_t size = range.size(); size > 0; size /= 2) {
    first += test(first + (size / 2)) ? size - (size / 2) : 0;
  }
  return first;
}

// Of the entries in a start's slot, its seeds with those of the columns that count. entries[i] is an Entry.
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

// Whether a head needs a walk. `groups` is null, or has each vector's group; a pair within one tells nothing new.
constexpr bool is_wanted(const Search& search, const std::uint32_t* groups, const Entry& a, const Entry& b) {
  const std::int64_t lag = std::int64_t{b.place} - a.place;
  return lag >= search.band.least && lag <= search.band.most &&
         (groups == nullptr || groups[a.vector] != groups[b.vector]);
}

}  // namespace minima::slices::seeds
