#pragma once

#include <cstdint>

#include "core/job.hpp"

namespace minima::engine {

extern const Operation kActivityOperation;
extern const Operation kDevicesOperation;
extern const Operation kStatusOperation;

// Call it once, before serving anyone. `restarts` counts the engines that ran before this one.
void note_start(std::int32_t restarts);

}  // namespace minima::engine
