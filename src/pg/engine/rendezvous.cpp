#include "pg/engine/rendezvous.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include "pg/waiting.hpp"

namespace minima::pg {

std::variant<ipc::Channel, ipc::Descriptor> connect_or_lock(const char* lock_path) {
  ipc::Descriptor lock(open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR),
                       "open the minima engine's lock");
  while (true) {
    const bool locked = flock(lock.number(), LOCK_EX | LOCK_NB) == 0;
    if (!locked && errno != EWOULDBLOCK) throw_errno("take the minima engine's lock");
    if (auto channel = ipc::Channel::connect(kSocketPath)) return std::move(*channel);
    if (locked) return lock;
    wait_ms(kPollMs);
  }
}

}  // namespace minima::pg
