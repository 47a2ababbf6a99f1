// Sorts numbered items by a 64-bit prefix of their keys, in a backend, where it must bear a cancel at any time.
#pragma once

#include <cstdint>
#include <vector>

#include "core/interrupts.hpp"

namespace minima {

struct Prefixed {
  std::uint64_t prefix;
  std::uint32_t number;
};

// It needs a second array of the same size. Items with equal prefixes end in any order.
void sort_by_prefix(std::vector<Prefixed>& items, Interrupts interrupts);

}  // namespace minima
