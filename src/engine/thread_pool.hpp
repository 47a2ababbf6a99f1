#pragma once

#include <tbb/task_arena.h>

#include <cstdint>

#include "core/job.hpp"

namespace minima::engine {

// A job's share of the process's threads. Jobs that run at once divide the cores among them.
class PooledWorkers final : public Workers {
 public:
  // 0, or more than there are cores, means all cores.
  explicit PooledWorkers(std::uint32_t threads);

  [[nodiscard]] std::uint32_t count() const override { return count_; }
  void run(std::size_t tasks, const std::function<void(std::size_t)>& task) override;

 private:
  std::uint32_t count_;
  tbb::task_arena arena_;
};

// The cores that this process may use.
std::uint32_t core_count();

}  // namespace minima::engine
