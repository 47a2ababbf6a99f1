// Counts all that the engine takes from operator new against the host's budget, so that no operation has to.
// The standard library's other forms of new and delete call these.
#include <malloc.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "core/budget.hpp"

namespace {

// Smaller allocations are never refused, so that the engine can always report an error and evict from its cache.
constexpr std::size_t kLeastRefusedBytes = std::size_t{64} << 10;

void* allocate(std::size_t size, std::size_t alignment) {
  minima::Budget& budget = minima::host_budget();
  const std::size_t asked = size < kLeastRefusedBytes ? 0 : size;
  if (!budget.try_take(asked)) throw minima::RefusedAllocation(asked);
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, std::max<std::size_t>(size, 1)) != 0) {
    budget.give_back(asked);
    throw std::bad_alloc();
  }
  budget.take_regardless(malloc_usable_size(memory) - asked);
  return memory;
}

void release(void* memory) {
  minima::host_budget().give_back(malloc_usable_size(memory));
  std::free(memory);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's names are reserved
void* operator new(std::size_t size) { return allocate(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return allocate(size, std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t)));
}

void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { release(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept { release(memory); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
