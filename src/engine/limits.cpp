#include "engine/limits.hpp"

#include <algorithm>

#include "core/budget.hpp"
#include "engine/cards.hpp"
#include "engine/host.hpp"

namespace minima::engine {

Residents& shared_residents() {
  static Residents residents;
  return residents;
}

void apply_limits(const ipc::Configuration& configuration) {
  const std::uint64_t usable_bytes = std::min(machine_memory_bytes(), read_quota().memory_bytes);
  shared_residents().set_cache_capacity(configuration.cache_bytes);
  host_budget().set_limit(configuration.memory_bytes.value_or(usable_bytes / 2),
                          [](std::uint64_t missing) { return shared_residents().evict_oldest(Device::cpu, missing); });
  shared_card().budget().set_limit(
      configuration.gpu_memory_bytes.value_or(Budget::kUnlimited),
      [](std::uint64_t missing) { return shared_residents().evict_oldest(Device::gpu, missing); });
}

}  // namespace minima::engine
