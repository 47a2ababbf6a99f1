#include "engine/limits.hpp"

#include <algorithm>
#include <fstream>

#include "core/budget.hpp"
#include "engine/control.hpp"

namespace minima::engine {
namespace {

// A container sees its own control group at the root. Without a limit the file says "max".
std::uint64_t usable_memory_bytes() {
  std::uint64_t bytes = machine_memory_bytes();
  for (const char* const path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (std::uint64_t limit = 0; std::ifstream(path) >> limit) bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace

Cache& shared_cache() {
  static Cache cache;
  return cache;
}

void apply_limits(const ipc::Configuration& configuration) {
  const Budget::Relief evict = [] { return shared_cache().evict_oldest(); };
  shared_cache().set_capacity(configuration.cache_bytes);
  host_budget().set_limit(configuration.memory_bytes.value_or(usable_memory_bytes() / 2), evict);
  gpu_budget().set_limit(configuration.gpu_memory_bytes.value_or(Budget::kUnlimited), evict);
}

}  // namespace minima::engine
