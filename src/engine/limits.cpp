#include "engine/limits.hpp"

#include <algorithm>

#include "core/budget.hpp"
#include "engine/host.hpp"

namespace minima::engine {

Cache& shared_cache() {
  static Cache cache;
  return cache;
}

void apply_limits(const ipc::Configuration& configuration) {
  const std::uint64_t usable_bytes = std::min(machine_memory_bytes(), read_quota().memory_bytes);
  shared_cache().set_capacity(configuration.cache_bytes);
  host_budget().set_limit(configuration.memory_bytes.value_or(usable_bytes / 2),
                          [] { return shared_cache().evict_oldest(Device::cpu); });
  gpu_budget().set_limit(configuration.gpu_memory_bytes.value_or(Budget::kUnlimited),
                         [] { return shared_cache().evict_oldest(Device::gpu); });
}

}  // namespace minima::engine
