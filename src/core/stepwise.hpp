// Loops and array operations as Steps, for sizes at which they would hold up a cancel.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "core/steps.hpp"

namespace minima {

inline constexpr std::size_t kItemsPerStep = 1 << 16;

// Calls visit(0) ... visit(count - 1).
template <class Visit>
Steps in_steps(std::size_t count, Visit visit) {
  for (std::size_t first = 0; first < count; first += kItemsPerStep) {
    if (first > 0) co_await next_step();
    for (std::size_t i = first; i < std::min(first + kItemsPerStep, count); ++i) visit(i);
  }
}

// Appends zeros. Touching new pages is what takes the time.
template <class T>
Steps grow_in_steps(std::vector<T>& items, std::size_t size) {
  constexpr std::size_t kPiece = (std::size_t{8} << 20) / sizeof(T);
  items.reserve(size);
  while (items.size() + kPiece < size) {
    items.resize(items.size() + kPiece);
    co_await next_step();
  }
  items.resize(size);
}

// For an array that grows over many steps. Once it is long it moves one last time, since a move cannot be interrupted.
template <class T>
void make_room_if_long(std::vector<T>& items, std::size_t most) {
  if (items.size() > 4 * kItemsPerStep) items.reserve(most);
}

// A merge sort, with a second array of the same size.
template <class T>
Steps sort_in_steps(std::vector<T>& items) {
  const std::size_t size = items.size();
  for (std::size_t first = 0; first < size; first += kItemsPerStep) {
    std::ranges::sort(std::span(items).subspan(first, std::min(kItemsPerStep, size - first)));
    co_await next_step();
  }
  std::vector<T> merged;
  merged.reserve(size);
  for (std::size_t run = kItemsPerStep; run < size; run *= 2) {
    merged.clear();
    for (std::size_t first = 0; first < size; first += 2 * run) {
      const std::size_t middle = std::min(first + run, size);
      const std::size_t end = std::min(middle + run, size);
      std::size_t a = first;
      std::size_t b = middle;
      const auto take_least = [&](std::size_t /*i*/) {
        merged.push_back(items[b == end || (a < middle && items[a] < items[b]) ? a++ : b++]);
      };
      co_await in_steps(end - first, take_least);
    }
    items.swap(merged);
  }
}

}  // namespace minima
