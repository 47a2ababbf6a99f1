#pragma once

#include "core/ipc/channel.hpp"

namespace minima::pg {

// False if none has started, or it was shut down.
bool engine_may_be_running();

// Connects to the cluster's engine, first starting the background worker that runs it if there is none.
ipc::Channel connect_to_engine();

}  // namespace minima::pg
