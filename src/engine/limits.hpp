#pragma once

#include "core/residents.hpp"
#include "core/ipc/protocol.hpp"

namespace minima::engine {

// Those of the whole process. They give way when a budget runs short.
Residents& shared_residents();

void apply_limits(const ipc::Configuration& configuration);

}  // namespace minima::engine
