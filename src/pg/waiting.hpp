// Waits that a cancel, a timeout or a shutdown can interrupt. They may return early, so call them in a loop.
#pragma once

#include <memory>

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

// Waits for one socket to be readable, again and again. It saves the five system calls that set each such wait up.
class ReadWaiter {
 public:
  explicit ReadWaiter(int descriptor) {
#if PG_VERSION_NUM >= 170000
    set_.reset(from_postgres([] { return CreateWaitEventSet(nullptr, 3); }));
#else
    set_.reset(from_postgres([] { return CreateWaitEventSet(TopMemoryContext, 3); }));
#endif
    from_postgres([&] {
      AddWaitEventToSet(set_.get(), WL_LATCH_SET, PGINVALID_SOCKET, MyLatch, nullptr);
      AddWaitEventToSet(set_.get(), WL_EXIT_ON_PM_DEATH, PGINVALID_SOCKET, nullptr, nullptr);
      AddWaitEventToSet(set_.get(), WL_SOCKET_READABLE, descriptor, nullptr, nullptr);
    });
  }

  void wait() const {
    from_postgres([this] {
      WaitEvent event;
      WaitEventSetWait(set_.get(), -1, &event, 1, PG_WAIT_EXTENSION);
      ResetLatch(MyLatch);
      CHECK_FOR_INTERRUPTS();
    });
  }

 private:
  std::unique_ptr<WaitEventSet, decltype(&FreeWaitEventSet)> set_{nullptr, FreeWaitEventSet};
};

}  // namespace minima::pg
