#include "kernels/runtime.cuh"

#include <string>

#include "core/error.hpp"
#include "core/stopwatch.hpp"

namespace minima::gpu {

Runtime& runtime() {
  Runtime& own = *Seat::current().card().runtime_;
  check(cudaSetDevice(own.ordinal), "select the card");
  return own;
}

// The kernels that the last call has left running count as waiting. If they fail, so does this call's next action.
CardLock::CardLock()
    : stream_(Seat::current().lane() == Lane::brief ? runtime().brief : runtime().work),
      scheduler_(&Seat::current().scheduler()) {
  Seat& seat = Seat::current();
  if (scheduler_->try_enter(&seat)) return;
  const Stopwatch watch;
  seat.on_wait_(true);
  scheduler_->wait(&seat, [this] { cudaStreamSynchronize(stream_); });
  seat.on_wait_(false);
  seat.waited_ms_ += watch.elapsed_ms();
}

// An upload needs no CardLock, since it runs beside other calls' kernels. It follows the kernels launched before it,
// which may still read the memory, and precedes those launched after it.
void upload_items(void* device, std::size_t count, std::size_t item_bytes, Workers& workers,
                  const std::function<void(std::size_t, WritableBytes)>& fill) {
  constexpr std::size_t kStageBytes = std::size_t{8} << 20;
  constexpr std::size_t kBytesPerTask = std::size_t{256} << 10;
  const auto ensure = [](cudaError_t status) { check(status, "copy to the GPU"); };
  Runtime& own = runtime();
  const bool is_brief = Seat::current().lane() == Lane::brief;
  const cudaStream_t work = is_brief ? own.brief : own.work;
  const cudaStream_t uploads = is_brief ? own.brief : own.uploads;
  const std::size_t per_stage = kStageBytes / item_bytes;
  const std::size_t per_task = divide_up(kBytesPerTask, item_bytes);
  for (std::size_t first = 0; first < count; first += per_stage) {
    const std::size_t some = std::min(per_stage, count - first);
    Runtime::Stage& stage = own.stages[own.next_stage++ % own.stages.size()];
    const std::scoped_lock lock(stage.mutex);
    if (stage.memory == nullptr) check(cudaMallocHost(&stage.memory, kStageBytes), "pin memory");
    if (stage.read == nullptr) ensure(cudaEventCreateWithFlags(&stage.read, cudaEventDisableTiming));
    ensure(cudaEventSynchronize(stage.read));
    workers.run(divide_up(some, per_task), [&](std::size_t task) {
      const std::size_t done = task * per_task;
      fill(first + done, {stage.memory + (done * item_bytes), std::min(per_task, some - done) * item_bytes});
    });
    const auto order = [&](cudaStream_t earlier, cudaStream_t later) {
      ensure(cudaEventRecord(stage.read, earlier));
      ensure(cudaStreamWaitEvent(later, stage.read));
    };
    if (first == 0) order(work, uploads);
    ensure(cudaMemcpyAsync(static_cast<std::uint8_t*>(device) + (first * item_bytes), stage.memory, some * item_bytes,
                           cudaMemcpyHostToDevice, uploads));
    order(uploads, work);
  }
}

void copy(void* to, const void* from, std::size_t size_bytes, cudaMemcpyKind kind) {
  const CardLock lock;
  const char* const action = kind == cudaMemcpyHostToDevice ? "copy to the GPU" : "copy from the GPU";
  check(cudaMemcpyAsync(to, from, size_bytes, kind, lock.stream()), action);
  check(cudaStreamSynchronize(lock.stream()), action);
}

void Free::operator()(void* memory) const {
  cudaSetDevice(ordinal);
  if (kind == Memory::device) of_pool != nullptr ? cudaFreeAsync(memory, of_pool) : cudaFree(memory);
  if (kind == Memory::pinned) cudaFreeHost(memory);
  if (kind == Memory::registered) cudaHostUnregister(memory);
  if (Seat::is_taken()) cudaSetDevice(Seat::current().card().ordinal());
}

// It is pinned for all cards, since the connection's next call may get another.
std::shared_ptr<void> pin(WritableBytes memory) {
  Free unpin{.kind = Free::Memory::registered};
  if (cudaGetDevice(&unpin.ordinal) == cudaSuccess &&
      cudaHostRegister(memory.data(), memory.size(), cudaHostRegisterPortable) == cudaSuccess)
    return {memory.data(), unpin};
  cudaGetLastError();
  return nullptr;
}

Error out_of_memory() {
  return {Failure::out_of_memory, "the GPU has too little free memory for this call",
          "Set minima.device to auto or cpu."};
}

// The pool keeps some freed memory for the next lookup, and gives it up when the card is full.
std::unique_ptr<void, Free> allocate(std::size_t size_bytes) {
  constexpr std::uint64_t kMostKeptBytes = std::uint64_t{512} << 20;
  const Runtime& own = runtime();
  const bool is_pooled = Pooling::is_on() && own.pool != nullptr;
  std::uint64_t kept_bytes = std::min(kMostKeptBytes, budget().limit_bytes() / 16);
  if (is_pooled)
    check(cudaMemPoolSetAttribute(own.pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), "size its pool");
  void* memory = nullptr;
  const auto attempt = [&] {
    cudaGetLastError();
    return is_pooled ? cudaMallocAsync(&memory, size_bytes, own.brief) : cudaMalloc(&memory, size_bytes);
  };
  cudaError_t status = attempt();
  if (status == cudaErrorMemoryAllocation && own.pool != nullptr && cudaMemPoolTrimTo(own.pool, 0) == cudaSuccess)
    status = attempt();
  while (status == cudaErrorMemoryAllocation && budget().relieve()) status = attempt();
  check(status, "allocate memory");
  return {memory, Free{.ordinal = own.ordinal, .of_pool = is_pooled ? own.brief : nullptr}};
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
