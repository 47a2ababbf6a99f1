// Loops and array operations as Steps, for sizes at which doing them in one go would delay a cancel.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/steps.hpp"
#include "core/stopwatch.hpp"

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

// Like in_steps(), for items whose costs differ widely. Each visit returns its cost, as a number of small items.
template <class Visit>
Steps in_weighed_steps(std::size_t count, Visit visit) {
  std::size_t work = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (work += 1 + visit(i); work < 8 * kItemsPerStep) continue;
    work = 0;
    co_await next_step();
  }
}

// Runs the coroutines that make(0) ... make(count - 1) return. Each thread works on one at a time. Their own steps
// should be short, since the time is checked only between them.
template <class Make>
Steps in_parallel(Workers& workers, std::size_t count, Make make) {
  constexpr double kStepMs = 10;
  std::vector<std::optional<Steps>> running(std::min<std::size_t>(workers.count(), count));
  std::atomic<std::size_t> next = 0;
  while (true) {
    const Stopwatch watch;
    workers.run(running.size(), [&](std::size_t thread) {
      std::optional<Steps>& own = running[thread];
      for (bool has_time = true; has_time; has_time = watch.elapsed_ms() < kStepMs) {
        if (!own) {
          const std::size_t number = next++;
          if (number >= count) return;
          own = make(number);
        }
        if (!own->advance()) own.reset();
      }
    });
    if (next >= count && std::ranges::none_of(running, &std::optional<Steps>::has_value)) co_return;
    co_await next_step();
  }
}

// Calls task(0) ... task(count - 1) on all threads. Each should take some milliseconds at most.
template <class Task>
Steps tasks_in_steps(Workers& workers, std::size_t count, Task task) {
  return in_parallel(workers, count, [task](std::size_t number) {
    task(number);
    return Steps();
  });
}

// Asks for transparent huge pages, where the system has them. They suit an array that will be accessed all over, at
// random.
inline void ask_for_large_pages(void* memory, std::size_t size_bytes) {
  constexpr std::size_t kLargePage = std::size_t{2} << 20;
  if (std::align(kLargePage, kLargePage, memory, size_bytes) != nullptr) {
    madvise(memory, size_bytes - (size_bytes % kLargePage), MADV_HUGEPAGE);
  }
}

// Grows the vector to `size`. It takes steps because touching new pages is slow.
template <class T, class... Value>
Steps grow_in_steps(std::vector<T>& items, std::size_t size, Value... value) {
  constexpr std::size_t kPiece = (std::size_t{8} << 20) / sizeof(T);
  items.reserve(size);
  ask_for_large_pages(items.data(), size * sizeof(T));
  while (items.size() + kPiece < size) {
    items.resize(items.size() + kPiece, value...);
    co_await next_step();
  }
  items.resize(size, value...);
}

// For a vector that grows over many steps. Once it is long, this reserves its greatest size, `most`. So it is
// reallocated only once more, which matters because a reallocation cannot be interrupted.
template <class T>
void make_room_if_long(std::vector<T>& items, std::size_t most) {
  if (items.size() > 4 * kItemsPerStep) items.reserve(most);
}

// A stable counting sort of values by keys below `key_count`. Afterwards the values of key k are at the positions
// [first[k], first[k + 1]).
//
// list(i, emit) must call emit(key, values...) for each entry of item i, and is called twice for each item.
// put(position, values...) stores one entry.
template <class List, class Put>
Steps group_in_steps(std::size_t item_count, std::size_t key_count, std::vector<std::uint32_t>& first, List list,
                     Put put) {
  const auto for_all = [&](auto visit) {
    return in_weighed_steps(item_count, [&list, visit](std::size_t i) {
      std::size_t emitted = 0;
      list(i, [&](std::size_t key, auto... values) {
        visit(key, values...);
        ++emitted;
      });
      return 2 * emitted;
    });
  };
  co_await grow_in_steps(first, key_count + 2);
  co_await for_all([&](std::size_t key, auto... /*values*/) { ++first[key + 2]; });
  co_await in_steps(key_count, [&](std::size_t key) { first[key + 2] += first[key + 1]; });
  co_await for_all([&](std::size_t key, auto... values) { put(first[key + 1]++, values...); });
  first.pop_back();
}

// A merge sort, with a second array of the same size.
template <class T, class Key = std::identity>
Steps sort_in_steps(std::vector<T>& items, Key key = {}) {
  const std::size_t size = items.size();
  for (std::size_t first = 0; first < size; first += kItemsPerStep) {
    std::ranges::sort(std::span(items).subspan(first, std::min(kItemsPerStep, size - first)), {}, key);
    if (size <= kItemsPerStep) co_return;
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
        merged.push_back(
            items[b == end || (a < middle && std::invoke(key, items[a]) < std::invoke(key, items[b])) ? a++ : b++]);
      };
      co_await in_steps(end - first, take_least);
    }
    items.swap(merged);
  }
}

}  // namespace minima
