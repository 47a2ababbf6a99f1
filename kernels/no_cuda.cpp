#include "kernels/gpu.hpp"

namespace minima::gpu {

std::string why_no_card() {
  return "pg_minima was built without CUDA; build it again with the nvcc of CUDA 12 or later on the PATH";
}

int count_cards() { return 0; }
CardInfo describe_card(int /*ordinal*/, const std::string& /*remark*/) { return {.name = {}, .detail = why_no_card()}; }
CardInfo Card::open() { return describe_card(ordinal_, ""); }
std::uint64_t Card::free_bytes() const { return budget_.free_bytes(); }

std::shared_ptr<void> pin(WritableBytes /*memory*/) { return nullptr; }

}  // namespace minima::gpu
