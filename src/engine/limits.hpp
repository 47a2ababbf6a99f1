#pragma once

#include "core/ipc/protocol.hpp"
#include "core/residents.hpp"

namespace minima::engine {

// Those of the whole process. They give way when a budget runs short.
Residents& shared_residents();

void apply_limits(const ipc::Configuration& configuration);

}  // namespace minima::engine
