#include "kernels/gpu.hpp"

namespace minima::gpu {

std::vector<Card> find_cards() {
  return {{.name = {},
           .detail = "pg_minima was built without CUDA; build it again with the nvcc of CUDA 12 or later on the PATH"}};
}

std::shared_ptr<void> pin(WritableBytes /*memory*/) { return nullptr; }

}  // namespace minima::gpu
