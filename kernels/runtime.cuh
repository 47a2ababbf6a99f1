// What every kernel's host code needs from the CUDA runtime.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <span>
#include <type_traits>
#include <utility>

#include "core/budget.hpp"
#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/job.hpp"
#include "core/residents.hpp"
#include "core/steps.hpp"
#include "kernels/gpu.hpp"

namespace minima::gpu {

inline constexpr std::uint32_t kWarpLanes = 32;
inline constexpr std::uint32_t kAllLanes = 0xffffffff;
inline constexpr std::uint32_t kBlockThreads = 256;

// Throws an Error when the card's memory is full, and a Fault for anything else.
void check(cudaError_t status, const char* action);

struct Cublas;

// What CUDA holds for a Card, until the process ends.
struct Runtime {
  // Pinned memory for uploads. The CPU fills one while the card reads the other.
  struct Stage {
    std::mutex mutex;
    std::uint8_t* memory = nullptr;
    cudaEvent_t read = nullptr;
  };

  explicit Runtime(int card) : ordinal(card) {}

  int ordinal;
  cudaStream_t work = nullptr;
  cudaStream_t uploads = nullptr;
  cudaStream_t brief = nullptr;   // for that lane's kernels and uploads
  cudaStream_t urgent = nullptr;  // for the shortest work, which needs no CardLock and overtakes all other
  cudaMemPool_t pool = nullptr;   // if the card has one
  std::array<Stage, 2> stages;
  std::atomic<std::size_t> next_stage = 0;
  std::mutex loading;                        // guards `cublas`
  std::shared_future<const Cublas*> cublas;  // the attempt to load it that is under way, or that has succeeded
};

// These are of the calling thread's Seat. runtime() also makes the card the thread's CUDA device.
Runtime& runtime();
inline Budget& budget() { return Seat::current().card().budget(); }
inline Place place() { return {Device::gpu, Seat::current().card().number()}; }
inline CardSpeed speed() { return Seat::current().card().speed().value(); }
inline std::uint32_t multiprocessors() { return speed().multiprocessors; }

// The right to put work on the stream of the seat's lane, and to wait for it. No other call's work comes in between.
// The functions below take one themselves. Hold one only across launches and copies, never during work on the CPU or
// past a step.
class CardLock {
 public:
  CardLock();
  CardLock(const CardLock&) = delete;
  CardLock& operator=(const CardLock&) = delete;
  ~CardLock() { scheduler_->leave(); }

  [[nodiscard]] cudaStream_t stream() const { return stream_; }

 private:
  cudaStream_t stream_;
  Scheduler* scheduler_;
};

Error out_of_memory();
inline std::uint64_t free_bytes() { return Seat::current().card().free_bytes(); }

// Any thread may free, also one with another card or none. CUDA would give that one a context on its first card.
struct Free {
  enum class Memory : std::uint8_t { device, pinned, registered };

  int ordinal = 0;
  Memory kind = Memory::device;
  cudaStream_t of_pool = nullptr;

  void operator()(void* memory) const;
};
// Allocates device memory. If the card is full, it evicts residents and tries again.
std::unique_ptr<void, Free> allocate(std::size_t size_bytes);

// In its scope, a seat in the brief lane allocates from a pool, for that lane's use alone. Freeing other memory waits
// for every kernel on the card, also a long search's.
class Pooling final : public Immovable {
 public:
  Pooling() { is_on() = Seat::current().lane() == Lane::brief; }
  ~Pooling() override { is_on() = false; }

  static bool& is_on() {
    thread_local bool on = false;
    return on;
  }
};

// Copies `count` items of `item_bytes` each to the device, through a pinned staging buffer. That is several times as
// fast as a copy from pageable memory, provided that several threads fill the buffer. They call fill(first, bytes),
// which must write whole items to `bytes`, from item number `first` on.
void upload_items(void* device, std::size_t count, std::size_t item_bytes, Workers& workers,
                  const std::function<void(std::size_t, WritableBytes)>& fill);

template <Plain T>
Steps upload_in_steps(std::span<const T> host, T* device, Workers& workers) {
  constexpr std::size_t kPerStep = (std::size_t{64} << 20) / sizeof(T);
  for (std::size_t done = 0; done < host.size(); done += kPerStep) {
    const auto fill = [&](std::size_t first, WritableBytes bytes) {
      std::memcpy(bytes.data(), &host[done + first], bytes.size());
    };
    upload_items(device + done, std::min(kPerStep, host.size() - done), sizeof(T), workers, fill);
    co_await next_step();
  }
}

// Waits until the copy is complete.
void copy(void* to, const void* from, std::size_t size_bytes, cudaMemcpyKind kind);

// Waits for the kernels launched so far.
inline void wait_for_kernels() { check(cudaStreamSynchronize(CardLock().stream()), "run a kernel"); }

template <class... Parameters, class... Arguments>
void launch_sized(void (*kernel)(Parameters...), dim3 blocks, std::uint32_t block_threads,
                  const Arguments&... arguments) {
  const CardLock lock;
  kernel<<<blocks, block_threads, 0, lock.stream()>>>(arguments...);
  check(cudaGetLastError(), "launch a kernel");
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), dim3 blocks, const Arguments&... arguments) {
  launch_sized(kernel, blocks, kBlockThreads, arguments...);
}

// How many thread blocks of a kernel can be resident on the card at the same time.
template <class... Parameters>
std::uint32_t blocks_at_once(void (*kernel)(Parameters...), int block_threads = kBlockThreads) {
  int per_multiprocessor = 0;
  runtime();
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, kernel, block_threads, 0), "size a kernel");
  return multiprocessors() * static_cast<std::uint32_t>(per_multiprocessor);
}

// A cooperative launch, for a kernel whose thread blocks wait for each other. They must be few enough to be resident at
// the same time.
template <class... Parameters>
void launch_at_once(void (*kernel)(Parameters...), std::uint32_t blocks, std::uint32_t block_threads,
                    std::type_identity_t<Parameters>... arguments) {
  std::array<void*, sizeof...(Parameters)> addresses{&arguments...};
  check(cudaLaunchCooperativeKernel(kernel, blocks, block_threads, addresses.data(), 0, CardLock().stream()),
        "launch a kernel");
}

inline std::uint32_t blocks_for(std::uint64_t threads) {
  return static_cast<std::uint32_t>(divide_up<std::uint64_t>(threads, kBlockThreads));
}

__device__ inline std::uint64_t thread_number() { return (std::uint64_t{blockIdx.x} * kBlockThreads) + threadIdx.x; }

template <Plain T>
__global__ void fill_array(T* values, const std::size_t count, const T value) {
  if (thread_number() < count) values[thread_number()] = value;
}

// Uninitialised device memory.
template <Plain T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : lease_(budget(), size * sizeof(T)), memory_(allocate(size * sizeof(T))), size_(size) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }

  void upload(std::size_t first, std::span<const T> values) {
    copy(data() + first, values.data(), values.size_bytes(), cudaMemcpyHostToDevice);
  }

  void download(std::size_t first, std::span<T> values) const {
    copy(values.data(), data() + first, values.size_bytes(), cudaMemcpyDeviceToHost);
  }

  Steps download_in_steps(std::span<T> values) const {
    constexpr std::size_t kPerStep = (std::size_t{64} << 20) / sizeof(T);
    for (std::size_t done = 0; done < values.size(); done += kPerStep) {
      download(done, values.subspan(done, std::min(kPerStep, values.size() - done)));
      co_await next_step();
    }
  }

  [[nodiscard]] T front() const {
    T value;
    download(0, {&value, 1});
    return value;
  }

  void set_bytes(std::size_t first, std::size_t count, std::uint8_t byte) {
    check(cudaMemsetAsync(data() + first, byte, count * sizeof(T), CardLock().stream()), "fill memory");
  }

  void fill(const T& value) {
    if (size_ > 0) launch(fill_array<T>, blocks_for(size_), data(), size_, value);
  }

 private:
  Lease lease_;
  std::unique_ptr<void, Free> memory_;
  std::size_t size_ = 0;
};

// Uninitialised host memory that the card can read and write directly.
template <Plain T>
class Pinned {
 public:
  explicit Pinned(std::size_t size) : lease_(host_budget(), size * sizeof(T)) {
    T* memory = nullptr;
    runtime();
    check(cudaMallocHost(&memory, size * sizeof(T)), "pin memory");
    memory_.reset(memory);
  }

  [[nodiscard]] T* data() const { return memory_.get(); }

 private:
  Lease lease_;
  std::unique_ptr<T, Free> memory_{nullptr, {.ordinal = runtime().ordinal, .kind = Free::Memory::pinned}};
};

// A host array's copy on the device, made a step at a time. The host array must stay valid until the copy is complete.
template <Plain T>
class Upload {
 public:
  // `padding` zero elements follow the copy, for kernels that read past its end.
  explicit Upload(std::span<const T> host, std::size_t padding = 0)
      : left_(host), size_(host.size()), buffer_(size_ + padding) {
    if (padding > 0) buffer_.set_bytes(size_, padding, 0);
  }

  // Only the first call copies.
  Steps load(Workers& workers) { return upload_in_steps(std::exchange(left_, {}), buffer_.data(), workers); }

  [[nodiscard]] const Buffer<T>& buffer() const { return buffer_; }
  [[nodiscard]] const T* data() const { return buffer_.data(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t size_bytes() const { return size_ * sizeof(T); }

 private:
  std::span<const T> left_;
  std::size_t size_;
  Buffer<T> buffer_;
};

}  // namespace minima::gpu
