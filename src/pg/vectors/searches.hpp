#pragma once

#include <memory>

#include "core/vectors/search.hpp"
#include "pg/search.hpp"

namespace minima::pg {

// Opens a search of float vectors, or of hashes if the metric is Hamming.
std::unique_ptr<Search> open_vector_search(const Invocation& invocation, vectors::Goal goal);

template <vectors::Goal OwnGoal>
std::unique_ptr<Search> open_vectors(const Invocation& invocation) {
  return open_vector_search(invocation, OwnGoal);
}

}  // namespace minima::pg
