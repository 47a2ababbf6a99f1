#include "core/instruction_set.hpp"

#include <hwy/highway.h>

#include <cstdint>

namespace minima {

std::string_view instruction_set() {
  // Highway's better targets have the lower bits, and it calls AVX-512 "AVX3".
  const std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  const std::string_view name = hwy::TargetName(targets & -targets);
  return name.starts_with("AVX3") ? "AVX-512" : name;
}

}  // namespace minima
