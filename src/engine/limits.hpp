#pragma once

#include "core/cache.hpp"
#include "core/ipc/protocol.hpp"

namespace minima::engine {

// The one cache of the process. It gives way when a budget runs short.
Cache& shared_cache();

void apply_limits(const ipc::Configuration& configuration);

}  // namespace minima::engine
