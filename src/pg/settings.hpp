#pragma once

#include <cstdint>
#include <optional>

#include "core/job.hpp"

namespace minima::pg {

bool joins_setting();
Device device_setting();
std::uint32_t threads_setting();
// These are in bytes.
std::uint64_t cache_size_setting();
std::optional<std::uint64_t> memory_limit_setting();
std::optional<std::uint64_t> gpu_memory_limit_setting();
const char* gpus_setting();

const char* name_of(Device device);

}  // namespace minima::pg
