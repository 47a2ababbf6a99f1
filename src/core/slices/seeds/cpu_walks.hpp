#pragma once

#include <span>
#include <vector>

#include "core/slices/search.hpp"
#include "core/slices/seeds/index.hpp"

namespace minima::slices::seeds {

struct Head {
  const Entry* a;
  const Entry* b;
};

// For each head, appends the closest slice pair that holds one of its seeds, if that is within max_distance.
void walk_heads(const Search& search, std::span<const Head> heads, std::vector<Match>& found);

}  // namespace minima::slices::seeds
