#pragma once

#include "core/job.hpp"

namespace minima::engine {

// Holds the exclusive right to use the GPU. It is a ticket lock, so threads get it in the order in which they ask. A
// plain mutex does not promise that, and the thread of a long job would take it straight back.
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
