#include "kernels/gpu.hpp"

namespace minima::gpu {

std::string why_no_card() {
  return "pg_minima was built without CUDA; build it again with the nvcc of CUDA 12 or later on the PATH";
}

std::vector<CardInfo> Card::open() { return inventory_ = {{.name = {}, .detail = why_no_card()}}; }

std::shared_ptr<void> pin(WritableBytes /*memory*/) { return nullptr; }

}  // namespace minima::gpu
