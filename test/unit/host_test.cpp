// The files are those of the kernel's documentation of control groups, versions 1 and 2.
#include "engine/host.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <utility>

namespace minima::engine {
namespace {

using MemoryAndCores = std::pair<std::uint64_t, std::uint64_t>;

MemoryAndCores quota_with(const std::string& groups, const std::map<std::string, std::string>& files) {
  std::string root = std::filesystem::temp_directory_path() / "pg_minima.XXXXXX";
  EXPECT_NE(mkdtemp(root.data()), nullptr);
  const auto write = [](const std::filesystem::path& path, const std::string& text) {
    create_directories(path.parent_path());
    std::ofstream(path) << text << '\n';
  };
  write(root + "/proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write(std::filesystem::path(root) / "sys/fs/cgroup" / name, text);
  const Quota quota = read_quota(root);
  std::filesystem::remove_all(root);
  return {quota.memory_bytes, quota.cores};
}

TEST(Quota, OfASystemdUnitIsTheTightestOnItsPath) {
  EXPECT_EQ(quota_with("0::/system.slice/db:a.service", {{"system.slice/memory.max", "4000"},
                                                         {"system.slice/cpu.max", "max 100000"},
                                                         {"system.slice/db:a.service/memory.max", "max"},
                                                         {"system.slice/db:a.service/cpu.max", "150000 100000"},
                                                         {"system.slice/other.service/memory.max", "5"}}),
            MemoryAndCores(4000, 2));
}

TEST(Quota, OfAContainerIsAtTheTop) {
  EXPECT_EQ(quota_with("0::/", {{"memory.max", "1000"}, {"cpu.max", "50000 100000"}}), MemoryAndCores(1000, 1));
  EXPECT_EQ(quota_with("5:memory:/docker/abc\n4:cpu,cpuacct:/docker/abc\n1:name=systemd:/docker/abc",
                       {{"memory/memory.limit_in_bytes", "2000"},
                        {"cpu,cpuacct/cpu.cfs_quota_us", "300000"},
                        {"cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            MemoryAndCores(2000, 3));
}

TEST(Quota, MayBeMissing) {
  const MemoryAndCores none(Quota().memory_bytes, Quota().cores);
  EXPECT_EQ(quota_with("", {}), none);
  EXPECT_EQ(quota_with("4:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}), none);
}

}  // namespace
}  // namespace minima::engine
