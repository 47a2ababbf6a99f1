#include "engine/thread_pool.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "engine/host.hpp"

namespace minima::engine {

// oneTBB respects the affinity mask, but only its latest releases respect a cgroup's CPU quota. The global_control
// limits all jobs together to that quota.
std::uint32_t core_count() {
  static const auto cores = std::min(static_cast<std::uint64_t>(tbb::info::default_concurrency()), read_quota().cores);
  static const tbb::global_control control(tbb::global_control::max_allowed_parallelism, cores);
  return static_cast<std::uint32_t>(cores);
}

PooledWorkers::PooledWorkers(std::uint32_t threads)
    : count_(threads == 0 ? core_count() : std::min(threads, core_count())), arena_(static_cast<int>(count_)) {}

void PooledWorkers::run(std::size_t tasks, const std::function<void(std::size_t)>& task) {
  if (tasks <= 1) {
    Workers::run(tasks, task);
    return;
  }
#ifdef __SANITIZE_THREAD__  // ThreadSanitizer cannot see the synchronisation inside the installed TBB
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < tasks; i = next++) task(i);
  };
  std::vector<std::future<void>> threads(count_);
  for (auto& thread : threads) thread = std::async(std::launch::async, work);
  for (auto& thread : threads) thread.get();
#else
  arena_.execute([&] { tbb::parallel_for(std::size_t{0}, tasks, task, tbb::simple_partitioner()); });
#endif
}

}  // namespace minima::engine
