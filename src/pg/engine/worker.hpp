#pragma once

#include "core/ipc/channel.hpp"

namespace minima::pg {

// False if none has started, or it was shut down.
bool engine_may_be_running();

// Connects to the cluster's engine, first starting the background worker that runs it if there is none.
ipc::Channel connect_to_engine();

// From now on this connection starts the engine before its first parallel query. The query might else take the last of
// max_worker_processes, and then fail for want of an engine.
void start_engine_before_parallel_queries();

}  // namespace minima::pg
