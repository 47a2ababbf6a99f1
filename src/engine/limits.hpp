#pragma once

#include "core/ipc/protocol.hpp"
#include "core/residents.hpp"

namespace minima::engine {

// The residents of the whole process. They are evicted when a memory budget runs short.
Residents& shared_residents();

void apply_limits(const ipc::Configuration& configuration);

}  // namespace minima::engine
