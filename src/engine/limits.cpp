#include "engine/limits.hpp"

#include <algorithm>

#include "core/budget.hpp"
#include "core/control/card_list.hpp"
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
                          [](std::uint32_t /*card*/, std::uint64_t missing) {
                            return shared_residents().evict_oldest(Device::cpu, missing);
                          });
  configure_cards(control::cards_in(configuration.gpus.view()).value_or(std::vector<int>()),
                  configuration.gpu_memory_bytes);
}

}  // namespace minima::engine
