#pragma once

#include "core/job.hpp"

namespace minima::engine {

// The right to use the GPU. Threads get it in the order they ask, which a plain mutex does not promise: there the
// thread of a long job would take it straight back.
class GpuTurn final : public Immovable {
 public:
  GpuTurn();
  GpuTurn(const GpuTurn&) = delete;
  GpuTurn(GpuTurn&&) = delete;
  GpuTurn& operator=(const GpuTurn&) = delete;
  GpuTurn& operator=(GpuTurn&&) = delete;
  ~GpuTurn() override;
};

}  // namespace minima::engine
