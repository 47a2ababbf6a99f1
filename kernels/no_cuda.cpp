#include "kernels/gpu.hpp"

namespace minima::gpu {

std::vector<Card> find_cards() {
  return {{.name = {}, .detail = "pg_minima was built without CUDA; build it again with nvcc on the PATH"}};
}

}  // namespace minima::gpu
