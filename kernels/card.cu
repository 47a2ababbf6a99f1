// Finds the cards, and tries whether they work.
#include <string>

#include "core/machine.hpp"
#include "kernels/runtime.cuh"

namespace minima::gpu {
namespace {

// Compiled like the real kernels, so a card that can load it can load them.
__global__ void probe() {}

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string reason_for(cudaError_t status) {
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  if (status == cudaErrorInsufficientDriver) {
    return "the NVIDIA driver supports CUDA " + version_text(driver) + ", but pg_minima was built with CUDA " +
           version_text(CUDART_VERSION);
  }
  return cudaGetErrorString(status);
}

cudaError_t try_card(int ordinal) {
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaSetDevice(ordinal);
  return status == cudaSuccess ? cudaFuncGetAttributes(&attributes, probe) : status;
}

// A multiprocessor has 64 lanes for float32 up to capability 8.0, and 128 after it.
CardSpeed speed_of(int ordinal, const cudaDeviceProp& properties) {
  int clock_khz = 0;
  int ratio = 0;
  cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, ordinal);
  cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal);
  const double lanes = (10 * properties.major) + properties.minor <= 80 ? 64 : 128;
  const auto count = static_cast<std::uint32_t>(properties.multiProcessorCount);
  return {.multiprocessors = count,
          .float64_per_ms =
              clock_khz > 0 && ratio > 0 ? lanes / ratio * count * clock_khz : machine::kFastCard.float64_per_ms};
}

cudaError_t make_streams(Runtime& runtime) {
  int lowest = 0;
  int highest = 0;
  cudaError_t status = cudaDeviceGetStreamPriorityRange(&lowest, &highest);
  const auto make = [&](cudaStream_t& stream, int priority) {
    if (status == cudaSuccess) status = cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority);
  };
  make(runtime.work, lowest);
  make(runtime.uploads, lowest);
  make(runtime.brief, std::max(lowest - 1, highest));  // the highest priority is the least number
  make(runtime.urgent, highest);
  if (cudaDeviceGetDefaultMemPool(&runtime.pool, runtime.ordinal) != cudaSuccess) runtime.pool = nullptr;
  return status;
}

}  // namespace

std::string why_no_card() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  return status == cudaSuccess ? "" : reason_for(status);
}

int count_cards() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

CardInfo describe_card(int ordinal, const std::string& remark) {
  const std::string number = "card " + std::to_string(ordinal) + ": ";
  cudaDeviceProp properties{};
  if (cudaGetDeviceProperties(&properties, ordinal) != cudaSuccess) {
    cudaGetLastError();
    const std::string reason = why_no_card();
    return {.name = {}, .detail = reason.empty() ? number + "the machine has no such card" : reason};
  }
  return {.name = properties.name,
          .memory_bytes = properties.totalGlobalMem,
          .detail = number + "compute capability " + std::to_string(properties.major) + "." +
                    std::to_string(properties.minor) + ", CUDA " + version_text(CUDART_VERSION) +
                    (remark.empty() ? "" : ": " + remark)};
}

CardInfo Card::open() {
  runtime_ = std::make_shared<Runtime>(ordinal_);
  cudaDeviceProp properties{};
  cudaError_t status = cudaGetDeviceProperties(&properties, ordinal_);
  if (status == cudaSuccess) status = try_card(ordinal_);
  if (status == cudaSuccess) status = make_streams(*runtime_);
  if (status == cudaSuccess) speed_ = speed_of(ordinal_, properties);
  cudaGetLastError();
  CardInfo info = describe_card(ordinal_, speed_ ? "" : cudaGetErrorString(status));
  info.usable = speed_.has_value();
  return info;
}

std::uint64_t Card::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaSetDevice(ordinal_), "select the card");
  check(cudaMemGetInfo(&free, &total), "measure its memory");
  return std::min<std::uint64_t>(free, budget_.free_bytes());
}

}  // namespace minima::gpu
