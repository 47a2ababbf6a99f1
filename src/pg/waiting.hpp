// Waits that a cancel, a timeout or a shutdown can interrupt. They may return early, so call them in a loop.
#pragma once

#include "pg/guard.hpp"

namespace minima::pg {

namespace detail {

inline void wait(int events, int descriptor, long timeout_ms) {
  from_postgres([&] {
    WaitLatchOrSocket(MyLatch, events | WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, descriptor, timeout_ms, PG_WAIT_EXTENSION);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
  });
}

}  // namespace detail

inline void wait_readable(int descriptor) { detail::wait(WL_SOCKET_READABLE, descriptor, -1); }
inline void wait_writable(int descriptor) { detail::wait(WL_SOCKET_WRITEABLE, descriptor, -1); }
inline void wait_ms(long ms) { detail::wait(WL_TIMEOUT, PGINVALID_SOCKET, ms); }

}  // namespace minima::pg
