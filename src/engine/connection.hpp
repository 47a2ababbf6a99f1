#pragma once

#include "core/cache.hpp"
#include "core/ipc/channel.hpp"

namespace minima::engine {

// Answers one backend until it hangs up, running its jobs on the calling thread. A gpu::Fault passes through.
void serve(const ipc::Channel& channel, Cache& cache);

}  // namespace minima::engine
