// Lookups by slices. They run the searches of core/slices, with the value as a row of a.
#pragma once

#include "core/index/lookup.hpp"
#include "core/index/shared_search.hpp"

namespace minima::index {

// A seeded lookup uses the segments' seed tables if they fit in memory. Any other searches all rows, by `start`.
Steps find_matching(Output& output, Lookup lookup, Device device, StartSearch start, Workers* workers);

}  // namespace minima::index
