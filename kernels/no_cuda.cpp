#include "kernels/gpu.hpp"

namespace minima::gpu {

std::vector<Card> find_cards() {
  return {{.name = {}, .detail = "pg_minima was built without CUDA; build it again with nvcc on the PATH"}};
}

std::shared_ptr<void> pin(WritableBytes /*memory*/) { return nullptr; }

}  // namespace minima::gpu
