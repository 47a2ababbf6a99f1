// Backends and the background worker find each other through files in a subdirectory of the data directory. Only the
// server's user can enter it, and base backups skip its contents. The paths are relative because a socket's path may
// have only about 100 bytes.
#pragma once

#include <variant>

#include "core/ipc/channel.hpp"
#include "core/ipc/descriptor.hpp"

namespace minima::pg {

inline constexpr const char* kSocketPath = "pg_stat_tmp/minima.socket";
// Locked by the one backend that is starting the worker, so that concurrent first calls use only one worker slot.
inline constexpr const char* kStarterLockPath = "pg_stat_tmp/minima.starter";
// Locked by the running worker. That keeps out a second worker, which a backend may start if the one that started the
// first was cancelled.
inline constexpr const char* kWorkerLockPath = "pg_stat_tmp/minima.worker";

inline constexpr long kPollMs = 2;

// Returns a channel once the socket accepts a connection. Or, if this process gets the lock while there is still no
// listener, returns the lock's descriptor. The lock lasts as long as that descriptor, so a crash leaves none behind.
std::variant<ipc::Channel, ipc::Descriptor> connect_or_lock(const char* lock_path);

}  // namespace minima::pg
