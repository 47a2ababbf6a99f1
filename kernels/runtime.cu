#include "kernels/runtime.cuh"

#include <mutex>
#include <string>

#include "core/error.hpp"
#include "core/machine.hpp"
#include "kernels/gpu.hpp"

namespace minima::gpu {
namespace {

struct Inventory {
  std::vector<Card> cards;
  int usable = -1;
  std::uint32_t multiprocessors = 0;
};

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
void note_speed(int ordinal, const cudaDeviceProp& properties) {
  int clock_khz = 0;
  int ratio = 0;
  machine::card_speed().multiprocessors = properties.multiProcessorCount;
  cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, ordinal);
  cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, ordinal);
  const double lanes = (10 * properties.major) + properties.minor <= 80 ? 64 : 128;
  if (clock_khz > 0 && ratio > 0)
    machine::card_speed().float64_per_ms = lanes / ratio * properties.multiProcessorCount * clock_khz;
}

Inventory take_inventory() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    return {.cards = {{.name = {}, .detail = reason_for(status)}}};
  }
  Inventory inventory;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp properties{};
    cudaError_t status = cudaGetDeviceProperties(&properties, ordinal);
    Card card{.name = properties.name,
              .memory_bytes = properties.totalGlobalMem,
              .detail = "the engine uses one card; CUDA_VISIBLE_DEVICES in the server's environment chooses it"};
    if (inventory.usable < 0) {
      if (status == cudaSuccess) status = try_card(ordinal);
      card.usable = status == cudaSuccess;
      card.detail = "compute capability " + std::to_string(properties.major) + "." + std::to_string(properties.minor) +
                    ", CUDA " + version_text(CUDART_VERSION);
      if (card.usable) {
        inventory.usable = ordinal;
        inventory.multiprocessors = static_cast<std::uint32_t>(properties.multiProcessorCount);
        note_speed(ordinal, properties);
      } else {
        card.detail += std::string(": ") + cudaGetErrorString(status);
      }
    }
    inventory.cards.push_back(card);
  }
  cudaGetLastError();
  return inventory;
}

// Only success is remembered: a card that was full may be free by the next call.
Inventory inventory() {
  static std::mutex mutex;
  static Inventory known;
  const std::scoped_lock lock(mutex);
  if (known.usable < 0) known = take_inventory();
  return known;
}

// Pinned memory for uploads, which stays for the life of the process. The CPU fills one half while the card reads the
// other.
struct Staging {
  static constexpr std::size_t kHalfBytes = std::size_t{8} << 20;

  Staging() {
    check(cudaMallocHost(&memory, 2 * kHalfBytes), "pin memory");
    for (cudaEvent_t& event : read) check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
  }

  std::mutex mutex;
  std::uint8_t* memory = nullptr;
  std::array<cudaEvent_t, 2> read{};
  std::size_t half = 0;
};

}  // namespace

void upload_items(void* device, std::size_t count, std::size_t item_bytes, Workers& workers,
                  const std::function<void(std::size_t, WritableBytes)>& fill) {
  constexpr std::size_t kBytesPerTask = std::size_t{256} << 10;
  static Staging staging;
  const std::scoped_lock lock(staging.mutex);
  const std::size_t per_half = Staging::kHalfBytes / item_bytes;
  const std::size_t per_task = divide_up(kBytesPerTask, item_bytes);
  for (std::size_t first = 0; first < count; first += per_half, staging.half ^= 1) {
    const std::size_t some = std::min(per_half, count - first);
    std::uint8_t* const memory = staging.memory + (staging.half * Staging::kHalfBytes);
    check(cudaEventSynchronize(staging.read[staging.half]), "copy to the GPU");
    workers.run(divide_up(some, per_task), [&](std::size_t task) {
      const std::size_t done = task * per_task;
      fill(first + done, {memory + (done * item_bytes), std::min(per_task, some - done) * item_bytes});
    });
    check(cudaMemcpyAsync(static_cast<std::uint8_t*>(device) + (first * item_bytes), memory, some * item_bytes,
                          cudaMemcpyHostToDevice),
          "copy to the GPU");
    check(cudaEventRecord(staging.read[staging.half]), "copy to the GPU");
  }
}

std::string why_no_card() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  return status == cudaSuccess ? "" : reason_for(status);
}

std::vector<Card> find_cards() { return inventory().cards; }

std::uint32_t use_card() {
  const Inventory found = inventory();
  if (found.usable < 0) throw no_usable_card(found.cards);
  check(cudaSetDevice(found.usable), "select the card");
  return found.multiprocessors;
}

std::shared_ptr<void> pin(WritableBytes memory) {
  if (cudaHostRegister(memory.data(), memory.size(), cudaHostRegisterDefault) == cudaSuccess) {
    return {memory.data(), cudaHostUnregister};
  }
  cudaGetLastError();
  return nullptr;
}

Error out_of_memory() {
  return {Failure::out_of_memory, "the GPU has too little free memory for this call",
          "Set minima.device to auto or cpu."};
}

std::uint64_t free_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measure its memory");
  return std::min<std::uint64_t>(free, gpu_budget().free_bytes());
}

void* allocate(std::size_t size_bytes) {
  void* memory = nullptr;
  cudaError_t status = cudaMalloc(&memory, size_bytes);
  while (status == cudaErrorMemoryAllocation && gpu_budget().relieve()) {
    cudaGetLastError();
    status = cudaMalloc(&memory, size_bytes);
  }
  check(status, "allocate memory");
  return memory;
}

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw out_of_memory();
  }
  throw Fault(std::string("the GPU could not ") + action + ": " + cudaGetErrorString(status));
}

}  // namespace minima::gpu
