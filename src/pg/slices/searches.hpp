#pragma once

#include <memory>

#include "core/slices/search.hpp"
#include "pg/search.hpp"

namespace minima::pg {

// For any goal but `closest`.
std::unique_ptr<Search> open_slice_search(const Invocation& invocation, slices::Goal goal);

template <slices::Goal OwnGoal>
std::unique_ptr<Search> open_slices(const Invocation& invocation) {
  return open_slice_search(invocation, OwnGoal);
}

}  // namespace minima::pg
