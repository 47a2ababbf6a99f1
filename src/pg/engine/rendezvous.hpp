// Where backends and the worker find each other: in a folder of the data directory, which only the server's user can
// enter and base backups skip. The paths are relative because a socket's path may have only about 100 bytes.
#pragma once

#include <variant>

#include "core/ipc/channel.hpp"
#include "core/ipc/descriptor.hpp"

namespace minima::pg {

inline constexpr const char* kSocketPath = "pg_stat_tmp/minima.socket";
// Held by the one backend that is starting the worker, so that many first calls take one worker slot.
inline constexpr const char* kStarterLockPath = "pg_stat_tmp/minima.starter";
// Held by the worker, in case a starter was cancelled and the next one started a second.
inline constexpr const char* kWorkerLockPath = "pg_stat_tmp/minima.worker";

inline constexpr long kPollMs = 2;

// Waits until the socket takes a connection, or else until this process holds the lock and there is still no
// listener. The lock lasts as long as its descriptor, so a crash leaves none behind.
std::variant<ipc::Channel, ipc::Descriptor> connect_or_lock(const char* lock_path);

}  // namespace minima::pg
