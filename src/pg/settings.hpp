#pragma once

#include <cstdint>

#include "core/job.hpp"

namespace minima::pg {

Device device_setting();
std::uint32_t threads_setting();
std::uint64_t cache_size_setting();  // in bytes

const char* name_of(Device device);

}  // namespace minima::pg
