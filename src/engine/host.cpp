#include "engine/host.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "core/bytes.hpp"

namespace minima::engine {
namespace {

// Lowers the quota to one cgroup's limits. Where there is no limit, the file is missing or says "max" or -1.
void tighten(Quota& quota, const std::filesystem::path& group) {
  for (const char* const name : {"memory.max", "memory.limit_in_bytes"}) {
    if (std::uint64_t bytes = 0; std::ifstream(group / name) >> bytes)
      quota.memory_bytes = std::min(quota.memory_bytes, bytes);
  }
  std::int64_t time = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> time >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> time;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (time > 0 && period > 0) quota.cores = std::min(quota.cores, static_cast<std::uint64_t>(divide_up(time, period)));
}

}  // namespace

// Each line of /proc/self/cgroup is "number:controllers:path", with no controllers in cgroup v2. A container may have
// its own cgroup mounted as the root, and then the directories of the path do not exist. So every level is read.
Quota read_quota(const std::filesystem::path& root) {
  Quota quota;
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    tighten(quota, group);
    for (const std::filesystem::path& name : std::filesystem::path(path).relative_path()) tighten(quota, group /= name);
  }
  return quota;
}

std::uint64_t machine_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

void raise_descriptor_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace minima::engine
