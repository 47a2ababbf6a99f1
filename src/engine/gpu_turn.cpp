#include "engine/gpu_turn.hpp"

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace minima::engine {
namespace {

struct Queue {
  std::mutex mutex;
  std::condition_variable moved;
  std::uint64_t next_ticket = 0;
  std::uint64_t serving = 0;
};

Queue& queue() {
  static Queue instance;
  return instance;
}

}  // namespace

GpuTurn::GpuTurn() {
  std::unique_lock lock(queue().mutex);
  const std::uint64_t ticket = queue().next_ticket++;
  queue().moved.wait(lock, [&] { return queue().serving == ticket; });
}

GpuTurn::~GpuTurn() {
  const std::scoped_lock lock(queue().mutex);
  ++queue().serving;
  queue().moved.notify_all();
}

}  // namespace minima::engine
