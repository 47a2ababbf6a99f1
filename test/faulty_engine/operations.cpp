// Takes the place of the engine's own table of operations: a vector search is a fault on the GPU.
#include "engine/operations.hpp"

#include "core/slices/operation.hpp"
#include "engine/control.hpp"
#include "kernels/gpu.hpp"
#include "kernels/slices/operation.hpp"

namespace minima::engine {

std::unique_ptr<Job> write_to_illegal_address(Input input, const Context& context);

const Registration& find_operation(std::string_view name) {
  static constexpr Operation kFault{
      .name = "vectors",
      .estimate = [](Input /*input*/, const Context& /*context*/) { return Cost{}; },
      .start_on_cpu = [](Input /*input*/, const Context& /*context*/) -> std::unique_ptr<Job> {
        throw gpu::Fault("as if the GPU had made an illegal memory access");
      }};
#if MINIMA_CUDA
  static constexpr Registration kSlices{&slices::kOperation, slices::start_on_gpu};
  static constexpr Registration kVectors{&kFault, write_to_illegal_address};
#else
  static constexpr Registration kSlices{&slices::kOperation, nullptr};
  static constexpr Registration kVectors{&kFault, nullptr};
#endif
  static constexpr Registration kStatus{&kStatusOperation, nullptr};
  if (name == kFault.name) return kVectors;
  return name == slices::kOperation.name ? kSlices : kStatus;
}

}  // namespace minima::engine
