// A batch of lookups runs as the jobs of its single ones. Some of those at a time are taken to the point where they
// wait for a pass or a search, which they then share as the lookups of different connections do.
#pragma once

#include <functional>
#include <memory>

#include "core/index/lookup.hpp"

namespace minima::index {

// The lookup outlives its job.
using StartLookup = std::function<std::unique_ptr<Job>(const Lookup& lookup, Workers* workers)>;

// The job for the lookup or its batch. The jobs of a batch of whole vectors go on, once they have gathered, on any
// thread.
std::unique_ptr<Job> start_lookups(const Lookup& lookup, StartLookup start, Workers* workers);

}  // namespace minima::index
