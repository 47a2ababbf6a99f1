#pragma once

#include "core/ipc/channel.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

// False if no engine was ever started, or if it was shut down.
bool engine_may_be_running();

// Connects to the cluster's engine, first starting the background worker that runs it if there is none.
ipc::Channel connect_to_engine();

// C code, for before a statement runs. It starts the engine before this connection's first parallel query. Otherwise
// the query's workers might take the last of max_worker_processes, and the query would fail for lack of an engine.
void start_engine_if_parallel(const PlannedStmt& statement);

}  // namespace minima::pg
