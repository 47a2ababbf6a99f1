// The resources that this process may use, as limited by the machine and by a container or a systemd unit.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>

namespace minima::engine {

struct Quota {
  std::uint64_t memory_bytes = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t cores = std::numeric_limits<std::uint64_t>::max();  // rounded up
};

// The tightest limits among this process's cgroups and their ancestors, under cgroup v1 or v2. `root` is the directory
// that contains proc/ and sys/.
Quota read_quota(const std::filesystem::path& root = "/");

std::uint64_t machine_memory_bytes();

// Each connection takes a descriptor, and the usual soft limit is 1,024.
void raise_descriptor_limit();

}  // namespace minima::engine
