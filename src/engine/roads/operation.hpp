#pragma once

#include "core/job.hpp"

namespace minima::engine {

// A search of paths on an index of roads; see paths::kRoadsName.
extern const Operation kRoadsOperation;

}  // namespace minima::engine
