// These run in the engine alone. messages.hpp has their inputs and records.
#pragma once

#include "core/index/messages.hpp"
#include "core/job.hpp"

namespace minima::index {

extern const Operation kUpdateOperation;
extern const Operation kLookupOperation;
extern const Operation kCopiesOperation;

}  // namespace minima::index
